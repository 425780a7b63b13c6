subroutine work(cells)
  real :: cells(*)
  !$omp parallel private(cells) ! layers: error = assumed.size
  cells(1) = 0
  !$omp end parallel
end subroutine
