subroutine smooth(cells)
  real :: cells(:, :)
  ! layers: facts = firstprivate(cells)
  !$omp parallel firstprivate(cells)
  cells(1, 1) = cells(2, 2)
  !$omp end parallel
end subroutine
