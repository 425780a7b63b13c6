void work(int a[8][8]) {
  for (int step = 0; step < 8; step++)
#pragma omp parallel for
    for (int i = 0; i < 8; i++) a[step][i] = 0;
#pragma omp flush
}
