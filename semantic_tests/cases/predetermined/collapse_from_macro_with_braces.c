#define DEPTH (1 + 1)
void clear(int a[4][4]) {
  int i, j;
  // layers: facts = private(i, j)
#pragma omp for collapse(DEPTH)
  for (i = 0; i < 4; i++) {
    for (j = 0; j < 4; j++) {
      a[i][j] = 0;
    }
  }
}
