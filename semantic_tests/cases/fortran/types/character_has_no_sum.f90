subroutine work
  character(len=4) :: word
  !$omp parallel reduction(+: word) ! layers: error = reduction
  word = 'text'
  !$omp end parallel
end subroutine
