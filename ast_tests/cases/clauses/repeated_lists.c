void work(int *a) {
  int x, y, z;
#pragma omp parallel private(x) shared(a) private(y, z)
  a[0] = x = y = z = 1;
}
