void work(int *a) {
  // layers: error = loop|collapse
#pragma omp for collapse(2)
  for (int i = 0; i < 8; i++) a[i] = 0;
}
