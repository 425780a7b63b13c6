// A closure goes to the device, and never comes back.
// layers: kernels = 1
void shift(int *cells, int n, int distance) {
  auto move = [distance](int value) { return value + distance; };
#pragma omp target teams distribute parallel for map(to : move) map(tofrom : cells[0 : n])
  for (int i = 0; i < n; i++) cells[i] = move(cells[i]);
}
