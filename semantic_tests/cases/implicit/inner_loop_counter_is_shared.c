// In C, only the counters of associated loops are private.
void rows(int a[8][8]) {
  int i, j;
  // layers: facts = parallel shared(j, a)
  // layers: facts = for private(i)
#pragma omp parallel for
  for (i = 0; i < 8; i++)
    for (j = 0; j < 8; j++) a[i][j] = 0;
}
