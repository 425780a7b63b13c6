void work(int *a) {
  _Pragma("omp parallel") _Pragma("omp single") a[0] = 1;
}
