void work(int n) {
#pragma omp task
  do n--;
  while (n > 0);
}
