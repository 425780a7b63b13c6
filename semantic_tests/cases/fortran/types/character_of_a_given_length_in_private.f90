subroutine greet(width)
  integer :: width
  character(len=width) :: line
  character(len=4) :: word
  word = 'text'
  ! layers: facts = private(line) shared(word)
  !$omp parallel private(line)
  line = word
  call show(line)
  !$omp end parallel
end subroutine
