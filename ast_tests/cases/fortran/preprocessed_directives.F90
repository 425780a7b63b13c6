#define THREADS 3
subroutine work
#ifdef NEVER_DEFINED
  !$omp barrier
#endif
  !$omp parallel num_threads(THREADS)
  call send(1)
  !$omp end parallel
end subroutine
