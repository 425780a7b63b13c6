! copyin gives each thread a copy of a threadprivate allocatable.
module state
  implicit none
  integer, allocatable :: cells(:)
  !$omp threadprivate(cells)
end module

program main
  use omp_lib
  use state
  implicit none
  integer :: total
  cells = [1, 2, 3]
  total = 0
  !$omp parallel num_threads(3) copyin(cells) reduction(+: total)
  cells(1) = 10 * omp_get_thread_num()
  !$omp barrier
  total = total + sum(cells)
  !$omp end parallel
  print '(*(i0, :, 1x))', total, cells
end program
