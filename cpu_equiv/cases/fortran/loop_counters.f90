! The counter of an inner, sequential loop is private without a clause.
program main
  implicit none
  integer :: i, j, totals(8)
  totals = 0
  j = -5
  !$omp parallel do
  do i = 1, 8
    do j = 1, i
      totals(i) = totals(i) + j
    end do
  end do
  print '(*(i0, :, 1x))', totals, j
end program
