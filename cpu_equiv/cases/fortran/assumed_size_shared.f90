! An assumed-size array is shared, even under default(none).
program main
  implicit none
  integer :: cells(6)
  call fill(cells, 6)
  print '(*(i0, :, 1x))', cells
contains
  subroutine fill(part, count)
    integer :: part(*), count, i
    !$omp parallel do default(none) shared(count)
    do i = 1, count
      part(i) = i * i
    end do
  end subroutine
end program
