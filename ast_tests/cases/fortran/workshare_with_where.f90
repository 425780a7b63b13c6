subroutine clip(cells)
  real :: cells(8)
  !$omp parallel
  !$omp workshare
  where (cells < 0) cells = 0
  !$omp end workshare nowait
  !$omp end parallel
end subroutine
