// More shared variables than fit in registers reach the outlined function in order.
#include <stdio.h>

int main(void) {
  char a = 1, b = 2;
  short c = 3, d = 4;
  int e = 5, f = 6, g = 7, h = 8, i = 9, j = 10;
  long k = 11, l = 12, m = 13, n = 14;
  float o = 15, p = 16;
  double q = 17, r = 18;
  long double s = 19, t = 20;
#pragma omp parallel num_threads(2) firstprivate(b, p, t)
#pragma omp single
  {
    a += b, c *= d, e -= f, g += h * i, j <<= 2, k += l * m - n;
    o /= p, q += r, s *= t;
    b = 0, p = 0, t = 0;
  }
  printf("%d %d %d %d %d %d %ld %g %g %g %Lg %Lg\n", a, b, c, e, g, j, k, o, p, q, s, t);
  return 0;
}
