subroutine clear(cells)
  integer :: cells(8), i
  !$omp parallel do schedule(static, 2)
  do i = 1, 8
    cells(i) = 0
  end do
  !$omp barrier
end subroutine
