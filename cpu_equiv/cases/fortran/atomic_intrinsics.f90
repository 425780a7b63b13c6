! An atomic update may call an intrinsic, and a capture hands out each value once.
program main
  implicit none
  integer :: largest, bits, ticket, own, tickets, i
  largest = 0
  bits = 0
  ticket = 0
  tickets = 0
  !$omp parallel do private(own) reduction(+: tickets)
  do i = 1, 12
    !$omp atomic
    largest = max(largest, mod(5 * i, 13))
    !$omp atomic update
    bits = ior(ishft(1, i), bits)
    !$omp atomic capture
    ticket = ticket + 1
    own = ticket
    !$omp end atomic
    tickets = tickets + own
  end do
  print '(*(i0, :, 1x))', largest, bits, tickets
end program
