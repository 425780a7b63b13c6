int work(int *a) {
  int before = a[0];
#pragma omp flush
  int after = a[0];
  return after - before;
}
