void work(int *a) {
  int value;
#pragma omp parallel private(value)
  {
#pragma omp single copyprivate(value)
    value = a[0];
    a[value] = 1;
  }
}
