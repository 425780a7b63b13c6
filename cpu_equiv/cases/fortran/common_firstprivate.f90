! Naming a common block in a clause names each of its members.
program main
  use omp_lib
  implicit none
  integer :: first, second, total
  common /pair/ first, second
  first = 10
  second = 20
  total = 0
  !$omp parallel num_threads(3) firstprivate(/pair/) reduction(+: total)
  first = first + omp_get_thread_num()
  second = second * 2
  !$omp barrier
  total = total + first + second
  !$omp end parallel
  print '(*(i0, :, 1x))', total, first, second
end program
