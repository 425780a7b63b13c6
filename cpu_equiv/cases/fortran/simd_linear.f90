! A simd loop keeps a linear item in step, and reduces.
program main
  implicit none
  integer :: cells(20), position, total, i
  cells = [(i, i = 1, 20)]
  position = 0
  total = 0
  !$omp simd linear(position: 2) reduction(+: total)
  do i = 1, 10
    position = position + 2
    total = total + cells(position)
  end do
  print '(*(i0, :, 1x))', total, position
end program
