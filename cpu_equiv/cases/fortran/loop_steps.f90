! A lastprivate counter ends one step past its last value, going down as well.
program main
  implicit none
  integer :: i, j, total, step
  step = -3
  total = 0
  !$omp parallel do collapse(2) lastprivate(i, j) reduction(+: total)
  do i = 20, 2, step
    do j = 1, 6, 2
      total = total + i * j
    end do
  end do
  print '(*(i0, :, 1x))', total, i, j
end program
