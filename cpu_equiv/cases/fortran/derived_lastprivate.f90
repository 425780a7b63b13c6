! A lastprivate array of derived type comes back whole.
program main
  implicit none
  type :: point
    integer :: x
    character(3) :: name
  end type
  type(point) :: ends(2)
  integer :: i
  !$omp parallel do lastprivate(ends)
  do i = 1, 9
    ends = [point(i, 'low'), point(-i, 'top')]
  end do
  print '(2(i0, 1x, a, :, 1x))', ends
end program
