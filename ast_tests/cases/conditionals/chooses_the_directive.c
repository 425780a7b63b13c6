void work(int *a) {
#ifdef OFFLOAD
#pragma omp target teams distribute parallel for map(from : a[0 : 8])
#else
#pragma omp parallel for
#endif
  for (int i = 0; i < 8; i++) a[i] = 0;
}
