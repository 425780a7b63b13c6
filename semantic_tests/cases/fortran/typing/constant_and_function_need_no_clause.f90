subroutine apply(x)
  real, parameter :: half = 0.5
  real :: x, curve
  ! layers: facts = shared(x)
  !$omp parallel default(none) shared(x)
  x = half * curve(x)
  !$omp end parallel
end subroutine
