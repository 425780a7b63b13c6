subroutine clear(cells)
  integer :: cells(4, 4), i, j
  !$omp do collapse(2)
  columns: do j = 1, 4
    rows: do i = 1, 4
      if (i == j) cycle rows
      cells(i, j) = 0
    end do rows
  end do columns
end subroutine
