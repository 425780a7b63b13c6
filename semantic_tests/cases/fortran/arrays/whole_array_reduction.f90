subroutine histogram(samples)
  integer :: samples(16), bins(4), i
  bins = 0
  ! layers: facts = reduction(bins) shared(samples)
  !$omp parallel do reduction(+: bins)
  do i = 1, 16
    bins(samples(i)) = bins(samples(i)) + 1
  end do
  call show(bins)
end subroutine
