! A reduction of a strided argument changes only the elements of its section.
program main
  implicit none
  integer :: cells(6)
  cells = 1
  call count_up(cells(2::2))
  print '(*(i0, :, 1x))', cells
contains
  subroutine count_up(bins)
    integer, intent(inout) :: bins(:)
    integer :: i
    !$omp parallel do reduction(+: bins)
    do i = 1, 20
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + i
    end do
  end subroutine
end program
