subroutine clear(n)
  integer :: n
  real, allocatable :: cells(:)
  allocate(cells(n))
  ! layers: facts = map(tofrom: cells)
  !$omp target
  cells(1) = 0
  !$omp end target
end subroutine
