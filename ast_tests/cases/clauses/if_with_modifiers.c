void work(int *a, int n) {
#pragma omp target parallel map(tofrom : a[0 : n]) if (target : n > 64) if (parallel : n > 8)
  a[0] = 1;
}
