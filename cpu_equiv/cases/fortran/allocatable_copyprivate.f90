! copyprivate assigns an allocatable to every thread's copy.
program main
  implicit none
  integer, allocatable :: cells(:)
  integer :: total
  total = 0
  !$omp parallel num_threads(3) private(cells) reduction(+: total)
  allocate(cells(4))
  cells = 0
  !$omp single
  cells = [1, 2, 3, 4]
  !$omp end single copyprivate(cells)
  cells(1) = cells(1) + 10
  total = total + sum(cells)
  deallocate(cells)
  !$omp end parallel
  print '(i0)', total
end program
