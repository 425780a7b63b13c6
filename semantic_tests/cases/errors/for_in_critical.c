void work(int *a) {
#pragma omp critical
  {
    // layers: error = nest|inside
#pragma omp for
    for (int i = 0; i < 8; i++) a[i] = 0;
  }
}
