subroutine work(n)
  integer :: n
  real, allocatable :: scratch(:)
  ! layers: facts = private(scratch) shared(n)
  !$omp parallel private(scratch)
  allocate(scratch(n))
  scratch = 0
  deallocate(scratch)
  !$omp end parallel
end subroutine
