module store
  integer :: counter
end module
subroutine bump(out)
  use store, tally => counter
  integer :: out
  ! layers: facts = firstprivate(tally) shared(out)
  !$omp parallel firstprivate(tally)
  out = tally + 1
  !$omp end parallel
end subroutine
