// Directives in comments, strings and inactive branches make no kernel.
// layers: kernels = 1
const char *advice = "#pragma omp target teams";

void clear(int *a, int n) {
  // #pragma omp target map(from : a[0 : n])
#if 0
#pragma omp target map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = -1;
#else
#pragma omp target teams distribute parallel for map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 0;
#endif
}
