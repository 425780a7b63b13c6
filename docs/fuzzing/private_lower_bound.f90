! Found by layers fuzz. fortran_sharing: construct single, clause private, storage assumed shape, type real(8)
program main
  real(8) :: y(3)
  call work(y, 4)
  contains
  subroutine work(x, n)
    integer :: n
    real(8) :: x(2:)
    integer :: i, seen(0:2)
    x(4) = 70
!$omp parallel num_threads(3)
!$omp single private(x)
    x(4) = 80 + 0
    seen(0) = 1000 * (100 * lbound(x, 1) + size(x)) + int(x(4))
!$omp end single
!$omp end parallel
    print '(*(i0, :, 1x))', int(x(4)), seen(0)
  end subroutine
end
