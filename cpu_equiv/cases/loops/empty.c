// A loop with no iteration runs none, whatever its counter's sign, and one with one runs one.
#include <stdio.h>

static void run(int low, int high) {
  int up = 0, down = 0, unsigned_up = 0, strided = 0, nested = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp for reduction(+ : up)
    for (int i = low; i < high; i++) up++;
#pragma omp for reduction(+ : down) schedule(dynamic)
    for (long i = high; i >= low; i--) down++;
#pragma omp for reduction(+ : unsigned_up) schedule(static, 2)
    for (unsigned i = low; i < (unsigned)high; i++) unsigned_up++;
#pragma omp for reduction(+ : strided) schedule(guided)
    for (int i = low; i < high; i += 5) strided++;
#pragma omp for reduction(+ : nested) collapse(2)
    for (int i = low; i < high; i++)
      for (int j = low; j < high; j++) nested++;
  }
  printf("%d..%d: %d %d %d %d %d\n", low, high, up, down, unsigned_up, strided, nested);
}

int main(void) {
  run(4, 4);
  run(5, 4);
  run(9, 2);
  run(0, 0);
  run(4, 5);
  return 0;
}
