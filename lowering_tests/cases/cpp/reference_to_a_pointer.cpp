// The section starts where the pointer points, and not at the reference.
// layers: kernels = 1
void halve(float *&values, int skipped, int n) {
#pragma omp target teams distribute parallel for map(tofrom : values[skipped : n - skipped])
  for (int i = skipped; i < n; i++) values[i] /= 2;
}
