void work(int *a) {
  // layers: error = increment|canonical
#pragma omp for
  for (int i = 1; i < 64; i *= 2) a[i] = 0;
}
