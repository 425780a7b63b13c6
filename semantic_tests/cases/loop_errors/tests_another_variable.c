void work(int n) {
#pragma omp for
  for (int i = 0; n < 8; i++) {} // layers: error = compar|predicate
}
