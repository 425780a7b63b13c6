subroutine stamp
  character(len=6) :: label
  complex :: phase
  phase = (0, 1)
  ! layers: facts = map(tofrom: label) firstprivate(phase)
  !$omp target
  if (aimag(phase) > 0) label(1:1) = 'y'
  !$omp end target
  call show(label)
end subroutine
