// simd loops, alone and combined, keep their clauses' effects.
#include <stdio.h>

int main(void) {
  int a[16], b[16], sum = 5, last = 0, offset = 2, scratch = -1, i;
#pragma omp simd safelen(4) simdlen(4) private(scratch) lastprivate(last) linear(offset : 2)
  for (i = 0; i < 16; i++) {
    scratch = i * i;
    last = a[i] = scratch + offset;
    offset += 2;
  }
  printf("last=%d offset=%d i=%d\n", last, offset, i);
#pragma omp parallel for simd reduction(+ : sum) lastprivate(last) schedule(static, 4)
  for (int k = 15; k >= 0; k--) sum += last = b[k] = a[k] - k;
  printf("sum=%d last=%d\n", sum, last);
#pragma omp parallel
  {
#pragma omp for simd collapse(2) reduction(max : last) firstprivate(offset)
    for (int r = 0; r < 4; r++)
      for (int c = 0; c < 4; c++)
        if (b[4 * r + c] + offset > last) last = b[4 * r + c] + offset;
#pragma omp single
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < 16; k += 3) sum += a[k];
  }
  printf("sum=%d last=%d\n", sum, last);
  return 0;
}
