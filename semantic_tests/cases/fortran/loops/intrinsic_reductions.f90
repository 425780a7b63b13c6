subroutine survey(values, peak, bits, found)
  integer :: values(8), peak, bits, i
  logical :: found
  ! layers: facts = reduction(peak, bits, found) schedule(dynamic, 2)
  !$omp parallel do reduction(max: peak) reduction(ior: bits) reduction(.or.: found) &
  !$omp& schedule(dynamic, 2)
  do i = 1, 8
    peak = max(peak, values(i))
    bits = ior(bits, values(i))
    found = found .or. values(i) == 0
  end do
end subroutine
