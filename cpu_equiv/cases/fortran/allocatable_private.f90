! A private allocatable is allocated with the original's bounds, if the original is.
program main
  implicit none
  integer, allocatable :: full(:), empty(:)
  integer :: bounds, unallocated
  allocate(full(3:7))
  full = 9
  bounds = 0
  unallocated = 0
  !$omp parallel num_threads(3) private(full, empty) reduction(+: bounds, unallocated)
  full = 1
  bounds = bounds + 10 * lbound(full, 1) + size(full)
  if (.not. allocated(empty)) unallocated = unallocated + 1
  !$omp end parallel
  print '(*(i0, :, 1x))', bounds, unallocated, sum(full)
end program
