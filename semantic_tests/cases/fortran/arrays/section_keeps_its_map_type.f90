subroutine copy
  integer :: source(8), sink(8)
  source = 1
  ! layers: facts = map(to: source) map(from: sink)
  !$omp target map(to: source(2:5)) map(from: sink(1:4))
  sink(1) = source(2)
  !$omp end target
  call show(sink)
end subroutine
