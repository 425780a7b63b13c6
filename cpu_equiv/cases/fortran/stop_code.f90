! A stop code is the program's exit status.
! layers: exit = 6
program main
  implicit none
  integer :: count
  count = 0
  !$omp parallel num_threads(3) reduction(+: count)
  count = count + 2
  !$omp end parallel
  print '(i0)', count
  if (count == 6) stop 6
end program
