subroutine sweep(cells)
  integer :: cells(4, 4), i, j
  ! layers: facts = private(i, j) shared(cells)
  !$omp parallel do
  do j = 1, 4
    do i = 1, 4
      cells(i, j) = i + j
    end do
  end do
end subroutine
