! Copying a derived type copies its allocatable component.
program main
  use omp_lib
  implicit none
  type :: bag
    integer :: label
    integer, allocatable :: cells(:)
  end type
  type(bag) :: item
  integer :: total
  item = bag(5, [1, 2, 3])
  total = 0
  !$omp parallel num_threads(3) firstprivate(item) reduction(+: total)
  item%cells(3) = item%label * omp_get_thread_num()
  !$omp barrier
  total = total + sum(item%cells)
  !$omp end parallel
  print '(*(i0, :, 1x))', total, item%cells
end program
