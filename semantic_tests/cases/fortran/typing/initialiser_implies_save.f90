subroutine visit
  integer :: visits = 0
  integer :: now
  now = 1
  ! layers: facts = shared(visits) firstprivate(now)
  !$omp task
  visits = visits + now
  !$omp end task
end subroutine
