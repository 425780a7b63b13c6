// Kernels in a loop swap their buffers, so what one only reads the next one writes.
#include <stdio.h>

enum { N = 64 };

static void smooth(const int *restrict from, int *restrict to, int n) {
#pragma omp target teams distribute parallel for map(to : from[0 : n]) map(tofrom : to[0 : n]) num_teams(2)
  for (int i = 1; i < n - 1; i++) to[i] = (from[i - 1] + 2 * from[i] + from[i + 1]) / 4;
}

int main(void) {
  int a[N] = {[N / 2] = 1 << 16}, b[N] = {0};
#pragma omp target data map(tofrom : a) map(to : b)
  for (int step = 0; step < 3; step++) {
    smooth(a, b, N);
    smooth(b, a, N);
  }
  printf("%d %d %d %d\n", a[N / 2], a[N / 2 + 1], a[N / 2 - 6], a[N / 2 + 7]);
  return 0;
}
