! Each section runs once, and a named critical region guards their sum.
program main
  implicit none
  integer :: total, last
  total = 0
  !$omp parallel sections lastprivate(last)
  call add(1)
  last = 1
  !$omp section
  call add(10)
  last = 2
  !$omp section
  call add(100)
  last = 3
  !$omp end parallel sections
  print '(*(i0, :, 1x))', total, last
contains
  subroutine add(amount)
    integer, intent(in) :: amount
    !$omp critical (totals)
    total = total + amount
    !$omp end critical (totals)
  end subroutine
end program
