void work(int *a) {
#pragma omp parallel firstprivate(a)
#pragma omp for nowait
  for (int i = 0; i < 8; i++) a[i] = 0;
}
