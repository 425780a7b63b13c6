int clear(float a[4][4]) {
  int i, j;
  // layers: facts = lastprivate(i, j)
#pragma omp simd collapse(2)
  for (i = 0; i < 4; i++)
    for (j = 0; j < 4; j++) a[i][j] = 0;
  return i + j;
}
