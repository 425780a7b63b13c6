void fill(int n, float *p, float s) {
  float a[8], table[8];
#pragma omp target teams distribute parallel for map(tofrom: a[0:8])
  for (int i = 0; i < n; i++)
    a[i] = s * p[i] + table[i];
}
