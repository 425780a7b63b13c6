void work(int *a) {
again:
#pragma omp critical
  a[0]--;
  if (a[0]) goto again;
}
