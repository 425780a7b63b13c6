! A private copy of an assumed-length string has the argument's length.
program main
  implicit none
  character(7) :: word = 'orchard'
  call measure(word)
  call measure(word(2:4))
contains
  subroutine measure(text)
    character(*) :: text
    integer :: lengths, matches
    lengths = 0
    matches = 0
    !$omp parallel num_threads(2) firstprivate(text) reduction(+: lengths, matches)
    lengths = lengths + len(text)
    matches = matches + index(text, 'h')
    text = '-'
    !$omp end parallel
    print '(i0, 1x, i0, 1x, a)', lengths, matches, text
  end subroutine
end program
