void clear(int a[4][4][4]) {
  int i, j, k;
  // layers: facts = for private(i, j)
  // layers: facts = parallel shared(k)
#pragma omp parallel for collapse(2)
  for (i = 0; i < 4; i++)
    for (j = 0; j < 4; j++)
      for (k = 0; k < 4; k++) a[i][j][k] = 0;
}
