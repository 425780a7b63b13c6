subroutine chain(cells)
  integer :: cells(4)
  !$omp taskgroup
  !$omp task depend(out: cells(1))
  cells(1) = 1
  !$omp end task
  !$omp task depend(in: cells(1)) depend(out: cells(2))
  cells(2) = cells(1)
  !$omp end task
  !$omp end taskgroup
end subroutine
