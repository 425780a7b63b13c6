module random
  integer :: seed
  !$omp threadprivate(seed)
end module
subroutine reseed(start)
  use random
  integer :: start
  ! layers: facts = threadprivate(seed) shared(start)
  !$omp parallel
  seed = start
  !$omp end parallel
end subroutine
