subroutine both(first, second)
  integer :: first, second
  !$omp parallel sections
  !$omp section
  first = 1
  !$omp section
  second = 2
  !$omp end parallel sections
end subroutine
