! Compilers space list-directed output differently, so it is compared by value.
program main
  implicit none
  real :: total
  integer :: count, i
  total = 0
  count = 0
  !$omp parallel do reduction(+: total, count)
  do i = 1, 8
    total = total + i / 16.0
    count = count + 1
  end do
  print *, 'total', total, count, total > 1
end program
