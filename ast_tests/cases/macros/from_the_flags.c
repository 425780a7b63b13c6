// layers: flags = -DDEPTH=2
void work(int a[4][4]) {
#pragma omp for collapse(DEPTH)
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) a[i][j] = 0;
}
