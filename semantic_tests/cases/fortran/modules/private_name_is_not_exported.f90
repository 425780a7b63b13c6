module hidden
  private
  real :: weight(6)
end module
subroutine weigh(total)
  use hidden
  real :: total(1)
  weight = 2.0
  ! layers: facts = firstprivate(weight)
  !$omp target
  total(1) = weight
  !$omp end target
end subroutine
