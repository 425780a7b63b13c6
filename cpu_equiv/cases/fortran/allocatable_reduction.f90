! An allocatable array is reduced element by element, within its own bounds.
program main
  implicit none
  integer, allocatable :: bins(:)
  integer :: i
  allocate(bins(-1:2))
  bins = 100
  !$omp parallel do reduction(+: bins)
  do i = 1, 22
    bins(mod(i, 4) - 1) = bins(mod(i, 4) - 1) + i
  end do
  print '(*(i0, :, 1x))', bins
end program
