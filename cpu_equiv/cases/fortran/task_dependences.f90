! Dependences on array elements order a chain of tasks.
program main
  implicit none
  integer :: cells(0:6), i
  cells = 1
  !$omp parallel
  !$omp single
  do i = 1, 6
    !$omp task depend(in: cells(i - 1)) depend(out: cells(i)) firstprivate(i)
    cells(i) = 2 * cells(i - 1) + i
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  print '(*(i0, :, 1x))', cells
end program
