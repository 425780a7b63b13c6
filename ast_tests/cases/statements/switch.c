void work(int *a) {
#pragma omp critical
  switch (a[0]) {
  case 1: a[1] = 0; break;
  default: a[2] = 0;
  }
}
