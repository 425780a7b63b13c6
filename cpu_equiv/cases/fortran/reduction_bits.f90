! The intrinsics iand, ior and ieor reduce integers of any kind.
program main
  implicit none
  integer(8) :: kept
  integer(2) :: joined
  integer :: parity, i
  kept = -1
  joined = 0
  parity = 0
  !$omp parallel do reduction(iand: kept) reduction(ior: joined) reduction(ieor: parity)
  do i = 1, 10
    kept = iand(kept, not(ishft(1_8, 4 * i)))
    joined = ior(joined, ishft(1_2, i))
    parity = ieor(parity, 3 * i)
  end do
  print '(*(i0, :, 1x))', kept, joined, parity
end program
