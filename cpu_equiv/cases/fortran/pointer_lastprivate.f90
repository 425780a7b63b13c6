! A lastprivate pointer comes back by pointer assignment.
program main
  implicit none
  integer, target :: cells(6)
  integer, pointer :: chosen
  integer :: i
  cells = [(10 * i, i = 1, 6)]
  chosen => cells(1)
  !$omp parallel do lastprivate(chosen)
  do i = 1, 5
    chosen => cells(i)
  end do
  print '(i0, 1x, i0, 1x, l1)', chosen, cells(1), associated(chosen, cells(5))
end program
