! A derived type is reduced by a declared reduction with an initializer.
program main
  implicit none
  type :: span
    integer :: low, high
  end type
  !$omp declare reduction(widen: span: &
  !$omp&  omp_out = span(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high))) &
  !$omp&  initializer(omp_priv = span(1000, -1000))
  type(span) :: seen
  integer :: i
  seen = span(45, 45)
  !$omp parallel do reduction(widen: seen)
  do i = 1, 12
    seen = span(min(seen%low, 50 - i), max(seen%high, i * i))
  end do
  print '(*(i0, :, 1x))', seen
end program
