! A region sees whether an optional argument is present.
program main
  implicit none
  print '(*(i0, :, 1x))', add_up(), add_up(3)
contains
  integer function add_up(scale) result(total)
    integer, optional, intent(in) :: scale
    integer :: i
    total = 0
    !$omp parallel do reduction(+: total)
    do i = 1, 10
      if (present(scale)) then
        total = total + scale * i
      else
        total = total + 1
      end if
    end do
  end function
end program
