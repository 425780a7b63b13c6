! A mapped section is copied, and the rest of its array is left alone.
program main
  implicit none
  integer :: grid(2, 4), i
  grid = 1
  !$omp target teams distribute parallel do map(tofrom: grid(:, 2:3))
  do i = 2, 3
    grid(:, i) = grid(:, i) + i
  end do
  print '(*(i0, :, 1x))', grid
end program
