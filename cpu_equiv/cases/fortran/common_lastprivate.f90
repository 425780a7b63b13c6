! A common block may be lastprivate.
program main
  implicit none
  integer :: i, last
  real :: half
  common /results/ last, half
  !$omp parallel do lastprivate(/results/)
  do i = 1, 9
    last = i
    half = i / 2.0
  end do
  print '(i0, 1x, f3.1)', last, half
end program
