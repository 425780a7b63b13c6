! A block's variables are private, and an associate name stands for its selector.
program main
  implicit none
  integer :: grid(2, 4), i
  grid = 1
  !$omp parallel do
  do i = 1, 4
    block
      integer :: square
      square = i * i
      associate (column => grid(:, i))
        column = column + [square, -square]
      end associate
    end block
  end do
  print '(*(i0, :, 1x))', grid
end program
