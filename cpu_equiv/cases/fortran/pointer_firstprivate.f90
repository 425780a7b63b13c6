! A firstprivate pointer copies the association, with its stride, and not the target.
program main
  implicit none
  integer, target :: cells(8)
  integer, pointer :: odd(:)
  integer :: i
  cells = 0
  odd => cells(1::2)
  !$omp parallel do firstprivate(odd)
  do i = 1, size(odd)
    odd(i) = i
  end do
  print '(*(i0, :, 1x))', cells
end program
