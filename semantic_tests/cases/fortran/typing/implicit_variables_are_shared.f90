subroutine spread
  dimension cells(8)
  scale = 2.0
  ! layers: facts = shared(cells, scale) private(k)
  !$omp parallel do
  do k = 1, 8
    cells(k) = scale
  end do
  call show(cells)
end subroutine
