! A complex product starts from one, with no imaginary part.
program main
  implicit none
  complex(8) :: turned, total
  integer :: i
  turned = (2, 0)
  total = (0, 100)
  !$omp parallel do reduction(*: turned) reduction(+: total)
  do i = 1, 7
    turned = turned * (1, 1)
    total = total + cmplx(i, -i, 8)
  end do
  print '(*(i0, :, 1x))', nint([real(turned), aimag(turned), real(total), aimag(total)])
end program
