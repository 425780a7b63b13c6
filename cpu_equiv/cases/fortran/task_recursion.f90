! A recursive function's tasks share its locals until the taskwait.
program main
  implicit none
  !$omp parallel
  !$omp single
  print '(i0)', paths(9)
  !$omp end single
  !$omp end parallel
contains
  recursive integer function paths(steps) result(count)
    integer, value :: steps
    integer :: short, long
    count = 1
    if (steps < 2) return
    !$omp task shared(short)
    short = paths(steps - 1)
    !$omp end task
    !$omp task shared(long) final(steps < 5)
    long = paths(steps - 2)
    !$omp end task
    !$omp taskwait
    count = short + long
  end function
end program
