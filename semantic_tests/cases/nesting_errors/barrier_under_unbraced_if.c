void work(int n) {
  if (n)
#pragma omp barrier // layers: error = barrier
  n++;
}
