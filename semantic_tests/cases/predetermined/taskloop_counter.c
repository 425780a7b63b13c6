void clear(int *a) {
  int i;
  // layers: facts = private(i) firstprivate(a)
#pragma omp taskloop
  for (i = 0; i < 64; i++) a[i] = 0;
}
