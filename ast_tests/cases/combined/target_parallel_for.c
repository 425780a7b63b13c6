void work(int *a) {
#pragma omp target parallel for map(from : a[0 : 8]) num_threads(4)
  for (int i = 0; i < 8; i++) a[i] = 0;
}
