// A function that is called twice still has one kernel.
// layers: kernels = 3
static void scale(float *y, int n) {
#pragma omp target teams distribute parallel for map(tofrom : y[0 : n])
  for (int i = 0; i < n; i++) y[i] *= 2;
}

static void axpy(float a, float *x, float *y, int n) {
#pragma omp target teams distribute parallel for map(to : x[0 : n]) map(tofrom : y[0 : n])
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static void bias(float *y, int n) {
#pragma omp target teams distribute parallel for map(tofrom : y[0 : n])
  for (int i = 0; i < n; i++) y[i] += 1;
}

int main(void) {
  float x[8] = {1}, y[8] = {1};
  scale(y, 8);
  axpy(2, x, y, 8);
  axpy(3, x, y, 8);
  bias(y, 8);
  return y[0] != 8;
}
