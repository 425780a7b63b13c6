subroutine tick
  data nticks /0/
  nstep = 2
  ! layers: facts = shared(nticks) firstprivate(nstep)
  !$omp task
  nticks = nticks + nstep
  !$omp end task
end subroutine
