! A private copy of a derived type gets its components' default values.
program main
  implicit none
  type :: settings
    integer :: depth = 4
    real :: scale(2) = 0.5
  end type
  type(settings) :: item
  integer :: total
  item%depth = 100
  total = 0
  !$omp parallel num_threads(3) private(item) reduction(+: total)
  total = total + item%depth + nint(sum(item%scale))
  !$omp end parallel
  print '(*(i0, :, 1x))', total, item%depth
end program
