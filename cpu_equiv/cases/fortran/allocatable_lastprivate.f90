! The last iteration's copy of an allocatable is assigned to the original.
program main
  implicit none
  integer, allocatable :: cells(:, :)
  integer :: i
  allocate(cells(2, 0:1))
  cells = 0
  !$omp parallel do lastprivate(cells)
  do i = 1, 10
    cells = i
    cells(2, 1) = i * i
  end do
  print '(*(i0, :, 1x))', cells, lbound(cells, 2)
end program
