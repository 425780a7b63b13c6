void work(int *a, int choice) {
  switch (choice) {
  case 0:
#pragma omp parallel
    a[0] = 1;
    break;
  default:
#pragma omp single
    a[1] = 1;
  }
}
