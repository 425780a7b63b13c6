subroutine work(threads)
  integer :: threads
  !$ threads = 2
  ! !$omp task is only a comment here.
  !$omp parallel num_threads(threads)
  call send('!$omp barrier')
  !$omp end parallel
end subroutine
