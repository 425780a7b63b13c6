// The inner region ends first, and each end has its own begin's arrays.
void nested(float *outer, double *inner, int n) {
#pragma omp target data map(tofrom : outer[0 : n])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) outer[i] = i;
#pragma omp target data map(from : inner[0 : 2 * n])
    {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < 2 * n; i++) inner[i] = outer[i / 2];
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) outer[i] += 1;
  }
}
