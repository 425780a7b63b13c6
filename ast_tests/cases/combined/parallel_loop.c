void work(int *a) {
#pragma omp parallel loop
  for (int i = 0; i < 64; i++) a[i] = 0;
}
