! A saved local that is threadprivate starts from its initial value in each thread.
program main
  implicit none
  integer :: total
  total = 0
  !$omp parallel num_threads(3) reduction(+: total)
  total = total + next()
  total = total + next()
  !$omp end parallel
  print '(*(i0, :, 1x))', total, next()
contains
  integer function next()
    integer, save :: count = 10
    !$omp threadprivate(count)
    count = count + 1
    next = count
  end function
end program
