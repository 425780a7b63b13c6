void work(int *a) {
#if 0
#pragma omp parallel for
#endif
  for (int i = 0; i < 8; i++) a[i] = 0;
#pragma omp barrier
}
