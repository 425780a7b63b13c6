! Found by layers fuzz. fortran_sharing: construct taskloop, clause private, storage allocatable argument
program main
  integer, allocatable :: y(:)
  call work(y, 4)
  contains
  subroutine work(x, n)
    integer :: n
    integer, allocatable :: x(:)
    integer :: i, seen(0:2)
    allocate(x(2))
    x(2) = 70
!$omp parallel num_threads(3)
!$omp single
!$omp taskloop private(x)
    do i = 0, 2
      x(2) = 80 + i
      seen(i) = 1000 * (0) + int(x(2))
    end do
!$omp end single
!$omp end parallel
    print '(*(i0, :, 1x))', int(x(2)), seen(0), seen(1), seen(2)
  end subroutine
end
