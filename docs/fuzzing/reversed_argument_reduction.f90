! Found by layers fuzz. fortran_reduction: storage strided argument
program main
  integer :: y(6)
  call work(y(6:1:-2), 4)
  contains
  subroutine work(x, n)
    integer :: n
    integer :: x(:)
    integer :: i; integer :: terms(3)
    x = 2
    terms = [3, 2, 3]
!$omp parallel do reduction(+: x)
    do i = 1, 3
      x(3) = x(3) + terms(i)
    end do
    print '(*(i0, :, 1x))', int(x(3))
  end subroutine
end
