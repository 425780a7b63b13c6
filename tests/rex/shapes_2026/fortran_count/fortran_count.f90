program main
  integer :: n
  n = 0
  !$omp parallel
  !$omp atomic
  n = n + 2
  !$omp end parallel
  print *, n
end program main
