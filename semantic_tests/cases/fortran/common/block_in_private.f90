subroutine scratch(out)
  real :: out, first, second
  common /work/ first, second
  ! layers: facts = private(first, second) shared(out)
  !$omp parallel private(/work/)
  first = 1
  second = 2
  out = first + second
  !$omp end parallel
end subroutine
