subroutine load(n)
  integer :: n, first(1)
  integer, allocatable :: table(:)
  allocate(table(n))
  ! layers: facts = map(to: table) map(tofrom: first)
  !$omp target defaultmap(to: allocatable)
  first(1) = table(1)
  !$omp end target
  call show(first)
end subroutine
