function total(values) result(sum)
  real :: values(8), sum
  integer :: i
  sum = 0
  ! layers: facts = reduction(sum) shared(values)
  !$omp parallel do reduction(+: sum)
  do i = 1, 8
    sum = sum + values(i)
  end do
end function
