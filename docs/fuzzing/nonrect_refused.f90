! Found by layers fuzz. fortran_loop: non-rectangular
program main
  integer(8) :: count, total, last, position
  integer :: i, j, k, bounds(9)
  count = 0; total = 0; last = 0; position = 5
!$omp parallel do collapse(2) reduction(+: count, total)
  do i = 1, 3
    do j = i + (1), 2 * i + (48)
      count = count + 1
      total = total + 1_8 * i + 200_8 * j
    end do
  end do
  print '(*(i0, :, 1x))', count, total
end
