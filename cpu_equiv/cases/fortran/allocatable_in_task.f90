! A task copies an allocatable when it is created.
program main
  implicit none
  integer, allocatable :: cells(:)
  integer :: seen(3), i
  allocate(cells(2))
  !$omp parallel
  !$omp single
  do i = 1, 3
    cells = [i, 10 * i]
    !$omp task firstprivate(cells, i) shared(seen)
    seen(i) = sum(cells)
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0, :, 1x))', seen
end program
