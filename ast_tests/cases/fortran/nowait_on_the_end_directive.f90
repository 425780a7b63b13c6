subroutine clear(cells)
  integer :: cells(8), i
  !$omp do
  do i = 1, 8
    cells(i) = 0
  end do
  !$omp end do nowait
end subroutine
