subroutine restart(value)
  integer :: value, state
  common /generator/ state
  !$omp threadprivate(/generator/)
  ! layers: facts = threadprivate(state) shared(value)
  !$omp parallel copyin(/generator/)
  state = state + value
  !$omp end parallel
end subroutine
