// continue, an inner break and a switch keep their meaning in the rewritten loop.
#include <stdio.h>

int main(void) {
  int out[10] = {0};
#pragma omp parallel for schedule(static, 3)
  for (int i = 0; i < 10; i++) {
    if (i % 4 == 1) continue;
    for (int j = 0;; j++) {
      if (j > i) break;
      out[i] += j;
    }
    switch (i) {
    case 2: out[i] = -2; break;
    case 3: continue;
    default: out[i] += 100;
    }
    out[i] *= 2;
  }
#pragma omp parallel for collapse(2) schedule(dynamic, 3)
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 2; j++) {
      if (i == 2 && j == 0) continue;
      out[2 * i + j] += 1000;
    }
#pragma omp parallel for
  for (int i = 0; i < 10; i++)
    ;
  for (int i = 0; i < 10; i++) printf("%d%c", out[i], i < 9 ? ' ' : '\n');
  return 0;
}
