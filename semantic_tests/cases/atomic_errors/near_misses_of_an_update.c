// Each statement differs from an update in one operator or one operand.
int next(int);
void work(int x, int y, int *a) {
#pragma omp atomic
  x = x && y; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  x = y ? x : 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  x = next(x); // layers: error = atomic|expected|lvalue
#pragma omp atomic
  x = (x, y); // layers: error = atomic|expected|lvalue
#pragma omp atomic
  x = a[x]; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  x + y; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  a[0] = a[1] + 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  a[x + 1] = a[x - 1] + 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic
  a[sizeof(char)] = a[sizeof x] + 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic read
  y = &x != a; // layers: error = atomic|expected|lvalue
#pragma omp atomic read
  y = !x; // layers: error = atomic|expected|lvalue
#pragma omp atomic read
  y = 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic read
  y == x; // layers: error = atomic|expected|lvalue
#pragma omp atomic write
  x++; // layers: error = atomic|expected|lvalue
#pragma omp atomic write
  x <<= 1; // layers: error = atomic|expected|lvalue
#pragma omp atomic write
  x |= 1; // layers: error = atomic|expected|lvalue
}
