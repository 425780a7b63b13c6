void work(void) {
#pragma omp for
  for (int i = 0;; i++) {} // layers: error = compar|predicate
}
