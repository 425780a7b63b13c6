! A clause may name a module's variable by its local name.
module totals
  implicit none
  integer :: total = 1000, step = 3
end module

program main
  use totals, only: running => total, step
  implicit none
  integer :: i, total
  total = -1
  !$omp parallel do reduction(+: running) firstprivate(step)
  do i = 1, 10
    running = running + step * i
  end do
  print '(*(i0, :, 1x))', running, total
end program
