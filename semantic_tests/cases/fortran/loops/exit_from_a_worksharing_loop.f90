subroutine search(values)
  integer :: values(8), i
  !$omp do
  do i = 1, 8
    if (values(i) == 0) exit ! layers: error = exit
  end do
end subroutine
