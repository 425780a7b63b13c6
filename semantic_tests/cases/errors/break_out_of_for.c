void work(int *a) {
#pragma omp for
  for (int i = 0; i < 8; i++) {
    if (a[i]) break; // layers: error = break
  }
}
