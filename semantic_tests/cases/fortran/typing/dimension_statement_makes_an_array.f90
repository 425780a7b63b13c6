subroutine fill
  implicit double precision (a-h)
  dimension field(4)
  base = 1
  ! layers: facts = map(tofrom: field) firstprivate(base)
  !$omp target
  field(2) = base
  !$omp end target
  call show(field)
end subroutine
