! A threadprivate common block is each thread's own in every routine, and copyin fills it.
program main
  use omp_lib
  implicit none
  integer :: base, cells(2), total
  common /state/ base, cells
  !$omp threadprivate(/state/)
  integer, external :: add_up
  base = 100
  cells = [1, 2]
  total = 0
  !$omp parallel num_threads(3) copyin(/state/) reduction(+: total)
  cells(2) = omp_get_thread_num()
  !$omp barrier
  total = total + add_up()
  !$omp end parallel
  print '(i0)', total
end program

integer function add_up()
  implicit none
  integer :: everything(3)
  common /state/ everything
  !$omp threadprivate(/state/)
  add_up = sum(everything)
end function
