subroutine add(left, right)
  real :: left(8), right(8)
  !$omp parallel workshare num_threads(2)
  left = left + right
  !$omp end parallel workshare
end subroutine
