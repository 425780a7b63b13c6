! A firstprivate copy of a strided argument has its elements and its lower bound.
program main
  implicit none
  integer :: cells(9), i
  cells = [(i, i = 1, 9)]
  print '(*(i0, :, 1x))', weigh(cells(1::3)), cells(4)
contains
  integer function weigh(part) result(total)
    integer :: part(2:)
    total = 0
    !$omp parallel num_threads(2) firstprivate(part) reduction(+: total)
    part(3) = part(3) * 100
    total = total + sum(part) + lbound(part, 1)
    !$omp end parallel
  end function
end program
