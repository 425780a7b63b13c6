void work(int a[8][8]) {
#pragma omp target teams distribute parallel for map(from : a[0 : 8]) num_teams(2) thread_limit(32) collapse(2)
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) a[i][j] = 0;
}
