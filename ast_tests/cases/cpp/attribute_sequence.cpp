void clear(int *cells) {
  [[omp::sequence(directive(parallel num_threads(2)), omp::directive(for nowait))]]
  for (int i = 0; i < 8; i++) cells[i] = 0;
}
