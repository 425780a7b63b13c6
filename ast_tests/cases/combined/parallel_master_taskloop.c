void work(int *a) {
#pragma omp parallel master taskloop grainsize(4)
  for (int i = 0; i < 64; i++) a[i] = 0;
}
