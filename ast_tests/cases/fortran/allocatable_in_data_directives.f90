subroutine stage(cells)
  real, allocatable :: cells(:)
  !$omp target enter data map(to: cells)
  !$omp target update from(cells)
  !$omp target exit data map(delete: cells)
end subroutine
