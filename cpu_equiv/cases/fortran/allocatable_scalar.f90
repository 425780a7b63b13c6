! A scalar may be allocatable too.
program main
  implicit none
  integer, allocatable :: start, total
  integer :: i
  start = 7
  total = 100
  !$omp parallel do firstprivate(start) reduction(+: total)
  do i = 1, 10
    total = total + start * i
  end do
  print '(*(i0, :, 1x))', start, total
end program
