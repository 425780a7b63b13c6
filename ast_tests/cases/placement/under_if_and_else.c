void work(int *a, int wanted) {
  if (wanted)
#pragma omp task
    a[0] = 1;
  else
#pragma omp critical
    a[1] = 2;
}
