! A shared assumed-shape array keeps the strides of the section that was passed.
program main
  implicit none
  integer :: grid(4, 3)
  grid = 0
  call fill(grid(4:1:-2, :))
  print '(*(i0, :, 1x))', grid
contains
  subroutine fill(part)
    integer, intent(out) :: part(0:, :)
    integer :: i, j
    !$omp parallel do collapse(2)
    do j = 1, size(part, 2)
      do i = 0, ubound(part, 1)
        part(i, j) = 10 * j + i
      end do
    end do
  end subroutine
end program
