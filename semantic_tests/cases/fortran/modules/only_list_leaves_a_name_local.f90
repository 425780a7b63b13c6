module sizes
  integer :: rows(4), cols
end module
subroutine measure
  use sizes, only: cols
  integer :: rows
  rows = 2
  ! layers: facts = firstprivate(rows) shared(cols)
  !$omp task
  cols = rows
  !$omp end task
end subroutine
