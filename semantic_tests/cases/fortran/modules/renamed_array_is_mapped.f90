module store
  integer :: counters(4)
end module
subroutine bump
  use store, tally => counters
  ! layers: facts = map(tofrom: tally)
  !$omp target
  tally(1) = tally(2) + 1
  !$omp end target
end subroutine
