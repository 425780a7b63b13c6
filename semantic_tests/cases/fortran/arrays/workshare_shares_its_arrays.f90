subroutine blend
  real :: left(8), right(8)
  right = 1
  ! layers: facts = shared(left, right)
  !$omp parallel
  !$omp workshare
  left = 2 * right
  !$omp end workshare
  !$omp end parallel
  call show(left)
end subroutine
