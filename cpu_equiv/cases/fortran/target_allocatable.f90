! An allocatable stays on the device between enter data and exit data.
program main
  implicit none
  integer, allocatable :: cells(:)
  integer :: i, pass
  allocate(cells(0:4))
  cells = 1
  !$omp target enter data map(to: cells)
  do pass = 1, 2
    !$omp target parallel do
    do i = 0, 4
      cells(i) = cells(i) + pass * i
    end do
  end do
  !$omp target exit data map(from: cells)
  print '(*(i0, :, 1x))', cells
end program
