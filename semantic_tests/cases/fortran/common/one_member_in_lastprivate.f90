subroutine scan(n)
  integer :: n, i, last, other
  common /marks/ last, other
  ! layers: facts = lastprivate(last) private(i)
  !$omp do lastprivate(last)
  do i = 1, n
    last = i + other
  end do
end subroutine
