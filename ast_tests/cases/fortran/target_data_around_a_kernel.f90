subroutine twice(cells)
  real :: cells(8)
  integer :: i
  !$omp target data map(tofrom: cells)
  !$omp target teams distribute parallel do num_teams(2)
  do i = 1, 8
    cells(i) = 2 * cells(i)
  end do
  !$omp end target data
end subroutine
