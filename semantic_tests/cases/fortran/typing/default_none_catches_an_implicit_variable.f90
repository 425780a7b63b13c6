subroutine work
  !$omp parallel default(none)
  forgotten = 1.0 ! layers: error = forgotten
  !$omp end parallel
end subroutine
