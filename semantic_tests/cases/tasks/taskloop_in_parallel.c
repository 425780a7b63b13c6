void scale(int *a, int factor) {
#pragma omp parallel
#pragma omp single
  {
    int offset = 1;
    // layers: facts = shared(a, factor) firstprivate(offset)
#pragma omp taskloop
    for (int i = 0; i < 64; i++) a[i] = factor * i + offset;
  }
}
