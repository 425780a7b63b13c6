void work(int *a) {
  int first = 1, second = 2;
#pragma omp task firstprivate(first, \
                              second)
  a[0] = first + second;
}
