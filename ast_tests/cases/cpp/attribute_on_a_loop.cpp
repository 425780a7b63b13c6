void clear(int *cells) {
  [[omp::directive(parallel for schedule(static, 4), num_threads(2))]]
  for (int i = 0; i < 8; i++) cells[i] = 0;
}
