void work(int *a) {
#pragma omp loop bind(thread) order(concurrent)
  for (int i = 0; i < 8; i++) a[i] = 0;
}
