! where and forall are shared out too.
program main
  implicit none
  integer :: grid(3, 3), i, j
  !$omp parallel workshare
  forall (i = 1:3, j = 1:3) grid(i, j) = i - j
  where (grid < 0)
    grid = 10 * abs(grid)
  elsewhere
    grid = grid + 1
  end where
  !$omp end parallel workshare
  print '(*(i0, :, 1x))', grid
end program
