// A default mapper copies what an object points to, wherever the object is mapped.
#include <stdio.h>

struct Buffer {
  int length;
  double *cells;
};
#pragma omp declare mapper(Buffer buffer) map(buffer, buffer.cells[0 : buffer.length])

int main() {
  double cells[4] = {1, 2, 3, 4};
  Buffer buffer{3, cells};
#pragma omp target map(tofrom : buffer)
  for (int i = 0; i < buffer.length; i++) buffer.cells[i] /= 2;
  printf("%g %g %g\n", cells[0], cells[2], cells[3]);
}
