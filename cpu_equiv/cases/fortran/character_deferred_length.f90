! A private copy of a deferred-length string has the original's length.
program main
  implicit none
  character(:), allocatable :: text
  integer :: total
  text = 'lantern'
  total = 0
  !$omp parallel num_threads(2) firstprivate(text) reduction(+: total)
  text(1:1) = 'n'
  total = total + 10 * len(text) + index(text, 'n')
  !$omp end parallel
  print '(i0, 1x, a)', total, text
end program
