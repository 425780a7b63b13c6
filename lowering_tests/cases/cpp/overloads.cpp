// Functions of one name keep their own regions.
// layers: kernels = 3
void zero(int *values, int n) {
#pragma omp target map(from : values[0 : n])
  values[0] = 0;
}

void zero(double *values, int n) {
#pragma omp target map(from : values[1 : n])
  values[1] = 0;
}

namespace tiles {
void zero(char *values, int n) {
#pragma omp target map(from : values[2 : n])
  values[2] = 0;
}
} // namespace tiles
