void work(int *a) {
// #pragma omp parallel for
  for (int i = 0; i < 8; i++) {
#pragma omp atomic
    a[i]++;
  }
}
