void scale(float *a, float factor) {
  int i;
  // layers: facts = parallel shared(a, factor)
  // layers: facts = simd linear(i)
#pragma omp parallel for simd
  for (i = 0; i < 64; i++) a[i] *= factor;
}
