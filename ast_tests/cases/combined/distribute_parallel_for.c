void work(int *a) {
#pragma omp target teams map(from : a[0 : 64])
#pragma omp distribute parallel for schedule(static, 1)
  for (int i = 0; i < 64; i++) a[i] = 0;
}
