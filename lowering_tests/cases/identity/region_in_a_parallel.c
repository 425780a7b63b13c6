// The launch moves into the outlined function, and keeps its own id there.
// layers: kernels = 2
void fill_halves(double *a, int half) {
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    {
#pragma omp target teams distribute parallel for map(from : a[0 : half]) num_teams(2)
      for (int i = 0; i < half; i++) a[i] = 1;
    }
  }
#pragma omp target teams distribute parallel for map(from : a[half : half]) num_teams(4)
  for (int i = half; i < 2 * half; i++) a[i] = 2;
}
