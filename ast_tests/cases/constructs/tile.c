// layers: openmp = 5.1
void work(int a[8][8]) {
#pragma omp tile sizes(2, 4)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) a[i][j] = 0;
}
