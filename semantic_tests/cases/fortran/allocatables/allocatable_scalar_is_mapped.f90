subroutine count
  integer, allocatable :: hits
  allocate(hits)
  ! layers: facts = map(tofrom: hits)
  !$omp target
  hits = 1
  !$omp end target
  call send(hits)
end subroutine
