#pragma omp declare simd uniform(a) linear(i : 1) notinbranch
float element(const float *a, int i) { return a[i]; }
void work(float *a) {
#pragma omp simd
  for (int i = 0; i < 8; i++) a[i] = element(a + 8, i);
}
