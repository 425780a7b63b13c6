void work(int *a, int wanted) {
  if (wanted)
#pragma omp parallel
    a[0] = 1;
  a[1] = 2;
}
