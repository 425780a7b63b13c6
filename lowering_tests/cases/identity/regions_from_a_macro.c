// One macro makes a region at each use.
// layers: kernels = 2
#define FILL(value)                                                       \
  _Pragma("omp target teams distribute parallel for map(from : a[0 : n])") \
  for (int i = 0; i < n; i++) a[i] = (value)

void fill_twice(int *a, int n) {
  FILL(1);
  FILL(i);
}
