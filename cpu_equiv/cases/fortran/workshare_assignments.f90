! The statements of a workshare construct take effect in order.
program main
  implicit none
  integer :: a(8), b(8), total, i
  a = [(i, i = 1, 8)]
  !$omp parallel workshare
  b = a * a
  a = b(8:1:-1) - a
  total = sum(a)
  !$omp end parallel workshare
  print '(*(i0, :, 1x))', total, a
end program
