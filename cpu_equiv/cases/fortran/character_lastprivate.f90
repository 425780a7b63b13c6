! A lastprivate array of strings comes back with its padding.
program main
  implicit none
  character(5) :: names(2)
  integer :: i
  names = 'xxxxx'
  !$omp parallel do lastprivate(names)
  do i = 1, 4
    names(1) = repeat('a', i)
    names(2) = achar(iachar('0') + i)
  end do
  print '(2("[", a, "]"))', names
end program
