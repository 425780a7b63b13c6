subroutine clear(store)
  real, target :: store(8)
  real, pointer :: view(:)
  view => store(1:4)
  ! layers: facts = map(tofrom: view)
  !$omp target
  view(1) = 0
  !$omp end target
end subroutine
