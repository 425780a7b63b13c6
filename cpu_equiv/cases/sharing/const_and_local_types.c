// Copies are made of const variables, of nested local types and of pointers to run-time rows.
#include <stdio.h>

typedef const int fixed;

static int add_rows(int width) {
  int grid[3][width], (*row)[width] = grid + 1, sum = 0;
  for (int i = 0; i < 3 * width; i++) grid[i / width][i % width] = i;
#pragma omp parallel num_threads(2) firstprivate(row) reduction(+ : sum)
#pragma omp single
  {
#pragma omp task shared(sum)
    sum += row[1][2] + sizeof *row;
#pragma omp taskwait
  }
  return sum;
}

int main(void) {
  struct outer { struct inner { int a, b; } inner; enum { LOW = 2, HIGH } level; };
  struct inner pair = {3, 4};
  fixed scale = 5, table[2] = {6, 7};
  const volatile int bias = 8;
  int total = 0;
  double _Complex z = 1;
#pragma omp parallel num_threads(2) firstprivate(pair, scale, table, bias)
  {
#pragma omp task
    {
#pragma omp atomic
      total += pair.b * scale + table[1] * bias + HIGH;
    }
#pragma omp for reduction(* : z)
    for (int i = 0; i < 3; i++) z *= 1 + 1.0i;
  }
  printf("%d %d %g %g\n", total, add_rows(4), __real__ z, __imag__ z);
  return 0;
}
