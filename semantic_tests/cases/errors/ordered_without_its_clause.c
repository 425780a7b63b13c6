void work(int *a) {
#pragma omp for
  for (int i = 0; i < 8; i++) {
    // layers: error = ordered|nest
#pragma omp ordered
    a[i] = 0;
  }
}
