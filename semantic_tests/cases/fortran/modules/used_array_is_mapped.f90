module grid
  real :: heights(8)
end module
subroutine raise(step)
  use grid
  real :: step, twice
  twice = 2 * step
  ! layers: facts = map(tofrom: heights) firstprivate(twice)
  !$omp target
  heights(1) = twice
  !$omp end target
end subroutine
