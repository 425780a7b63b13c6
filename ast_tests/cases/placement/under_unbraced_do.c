void work(int *a, int n) {
  do
#pragma omp task
    a[n] = 0;
  while (n--);
}
