subroutine work(n)
  integer :: n, cells(4), seen(1)
  cells = n
  block
    integer :: cells
    cells = 2
    ! layers: facts = firstprivate(cells) map(tofrom: seen)
    !$omp target
    seen(1) = cells
    !$omp end target
  end block
  call show(seen, cells)
end subroutine
