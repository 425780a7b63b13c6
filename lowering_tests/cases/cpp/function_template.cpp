// Each instance has a kernel of its own.
// layers: kernels = 2
template <typename Number> void scale(Number *values, int n, int teams) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : n]) num_teams(teams)
  for (int i = 0; i < n; i++) values[i] *= 2;
}

void use(float *narrow, double *wide) {
  scale(narrow, 10, 2);
  scale(wide, 20, 4);
}
