! A scalar statement in a workshare construct runs once, not once a thread.
program main
  implicit none
  integer :: count, cells(4)
  count = 0
  cells = 1
  !$omp parallel num_threads(3)
  !$omp workshare
  count = count + 1
  cells = cells + count
  !$omp end workshare nowait
  !$omp end parallel
  print '(*(i0, :, 1x))', count, cells
end program
