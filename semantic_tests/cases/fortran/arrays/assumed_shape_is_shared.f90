subroutine scale(cells, factor)
  real :: cells(:), factor
  integer :: i
  ! layers: facts = shared(cells, factor) private(i)
  !$omp parallel do
  do i = 1, size(cells)
    cells(i) = cells(i) * factor
  end do
end subroutine
