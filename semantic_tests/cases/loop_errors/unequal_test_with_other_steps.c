// With !=, the step must be 1 or -1.
void work(int n) {
#pragma omp for
  for (int i = n; i != 0; i -= 2) {} // layers: error = increment|step
}
