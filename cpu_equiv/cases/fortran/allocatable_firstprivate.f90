! A firstprivate allocatable is a deep copy.
program main
  use omp_lib
  implicit none
  integer, allocatable :: cells(:)
  integer :: total
  cells = [1, 2, 3]
  total = 0
  !$omp parallel num_threads(3) firstprivate(cells) reduction(+: total)
  cells(2) = cells(2) + omp_get_thread_num()
  !$omp barrier
  total = total + sum(cells)
  !$omp end parallel
  print '(*(i0, :, 1x))', total, cells
end program
