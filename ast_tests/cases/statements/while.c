void work(int n) {
#pragma omp single
  while (n > 0) n--;
}
