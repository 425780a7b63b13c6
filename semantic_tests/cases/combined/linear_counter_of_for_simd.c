void work(int *p) {
  int i;
  // layers: facts = simd linear(i)
#pragma omp parallel for simd linear(i : 2)
  for (i = 0; i < 8; i += 2) p[i] = i;
}
