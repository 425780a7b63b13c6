// layers: openmp = 5.1
void work(int *a) {
#pragma omp for
#pragma omp unroll partial(2)
  for (int i = 0; i < 8; i++) a[i] = 0;
}
