! A private pointer may be aimed elsewhere by each thread, and the original keeps its target.
program main
  use omp_lib
  implicit none
  integer, target :: grid(2, 0:2)
  integer, pointer :: column(:)
  grid = 0
  column => grid(:, 0)
  !$omp parallel num_threads(3) private(column)
  column => grid(:, omp_get_thread_num())
  !$omp barrier
  column = omp_get_thread_num() + 1
  !$omp end parallel
  print '(*(i0, :, 1x))', grid, column
end program
