void work(int *a) {
  _Pragma("omp parallel num_threads(2)")
  a[0] = 1;
}
