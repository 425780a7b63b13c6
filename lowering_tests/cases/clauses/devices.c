// Each call goes to the device that its own clause names, and otherwise to the default one.
// layers: kernels = 2
void spread(float *left, float *right, int n, int first) {
#pragma omp target data map(tofrom : left[0 : n]) device(first)
  {
#pragma omp target map(tofrom : right[0 : n]) device(first + 1)
    right[0] = 1;
#pragma omp target update to(left[0 : 1]) device(first)
  }
#pragma omp target map(tofrom : left[0 : 1])
  left[0] = 2;
}
