// Calls that may throw split the function into blocks, and the data region still holds the launch.
// layers: kernels = 1
struct Guard {
  ~Guard();
};
int prepare(int n);

bool attempt(int *cells, int n, int device) {
  try {
    Guard guard;
    if (prepare(n) < 0) return false;
#pragma omp target data map(tofrom : cells[0 : n]) device(device) if (n > 4)
    {
#pragma omp target device(device) if (n > 4)
      cells[0] = 1;
    }
  } catch (int) {
    return false;
  }
  return true;
}
