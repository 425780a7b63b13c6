void work(int a[8][8]) {
#pragma omp target map(from : a[0 : 8])
#pragma omp teams distribute num_teams(8)
  for (int i = 0; i < 8; i++) {
#pragma omp parallel for
    for (int j = 0; j < 8; j++) a[i][j] = 0;
  }
}
