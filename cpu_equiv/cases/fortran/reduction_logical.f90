! Fortran has four logical reduction operators.
program main
  implicit none
  logical :: every, some, even, odd
  integer :: i
  every = .true.
  some = .false.
  even = .true.
  odd = .false.
  !$omp parallel do reduction(.and.: every) reduction(.or.: some) &
  !$omp&  reduction(.eqv.: even) reduction(.neqv.: odd)
  do i = 1, 9
    every = every .and. i > 0
    some = some .or. i == 7
    even = even .eqv. i > 3
    odd = odd .neqv. i > 4
  end do
  print '(*(l1, :, 1x))', every, some, even, odd
end program
