void work(int *a, int n) {
  while (n--)
#pragma omp task firstprivate(n)
    a[n] = 0;
#pragma omp taskwait
}
