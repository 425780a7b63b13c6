subroutine record
  integer :: total, step
  common /totals/ total
  step = 3
  ! layers: facts = shared(total) firstprivate(step)
  !$omp task
  total = step
  !$omp end task
end subroutine
