! Ordered regions run in the order of their iterations, which `cycle` may skip.
program main
  implicit none
  integer :: i
  !$omp parallel do ordered schedule(dynamic)
  do i = 1, 8
    if (mod(i, 3) == 0) cycle
    !$omp ordered
    print '(i0)', i
    !$omp end ordered
  end do
end program
