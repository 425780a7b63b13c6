! A private copy of an automatic array has the size that the original got on entry.
program main
  implicit none
  print '(*(i0, :, 1x))', weigh(3), weigh(5)
contains
  integer function weigh(count) result(total)
    integer, value :: count
    integer :: work(count, 2), i
    count = 1
    total = 0
    !$omp parallel do private(work) reduction(+: total)
    do i = 1, 4
      work = i
      total = total + sum(work)
    end do
  end function
end program
