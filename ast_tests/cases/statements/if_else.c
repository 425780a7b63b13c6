void work(int *a) {
#pragma omp parallel
  if (a[0])
    a[1] = 1;
  else
    a[2] = 1;
}
