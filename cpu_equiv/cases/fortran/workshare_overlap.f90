! An array assignment reads all of its right side before it stores.
program main
  implicit none
  integer :: cells(12), i
  cells = [(i, i = 1, 12)]
  !$omp parallel
  !$omp workshare
  cells(2:) = cells(:11) + cells(2:)
  !$omp end workshare
  !$omp end parallel
  print '(*(i0, :, 1x))', cells
end program
