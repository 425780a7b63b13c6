void work(int *a, int wanted) {
  if (wanted) _Pragma("omp task") a[0] = 1;
  else a[1] = 1;
}
