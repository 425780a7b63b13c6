// layers: openmp = 5.2
// Constructs and clauses that OpenMP 5.1 and 5.2 added.
#include <omp.h>
#include <stdio.h>

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

static void comparisons(void) {
  struct { unsigned low : 3; int high : 5; } bits = {1, -2}, *to_bits = &bits;
  double real = 2, was;
  int out[4] = {0};
#pragma omp parallel num_threads(2)
  {
#pragma omp atomic compare
    if (real == 2.0) { real = 3; }
#pragma omp atomic
    to_bits->high -= 3;
#pragma omp atomic write
    bits.low = 5;
  }
#pragma omp atomic compare capture
  { was = real; if (real == 3.5) { real = 9; } }
#pragma omp atomic read
  out[0] = bits.high;
  out[1] = bits.low, out[2] = real, out[3] = was;
  show(out, 4);
}

static void on_the_device(void) {
  int x[8] = {5, 5, 5, 5, 5, 5, 5, 5}, v[8] = {0}, r[2], filtered = -1, row[2] = {1, 2};
#pragma omp target map(x, v, filtered) map(from : r)
  {
#pragma omp atomic compare
    if (7 > x[0]) { x[0] = 7; }
#pragma omp atomic compare
    x[1] = 3 < x[1] ? 3 : x[1];
#pragma omp atomic compare
    if (x[2] > 7) { x[2] = 7; }
#pragma omp atomic compare capture
    if (x[3] == 4) { x[3] = 1; } else { v[3] = x[3]; }
#pragma omp atomic compare capture
    if (x[4] == 5) { x[4] = 1; } else { v[4] = x[4]; }
#pragma omp atomic compare capture
    { r[0] = x[5] == 5; if (r[0]) { x[5] = 2; } }
#pragma omp atomic compare capture
    { r[1] = x[6] == 6; if (r[1]) { x[6] = 2; } else { v[6] = x[6]; } }
#pragma omp atomic compare capture
    { v[7] = x[7]; if (x[7] < 9) { x[7] = 9; } }
#pragma omp parallel num_threads(2)
#pragma omp masked filter(omp_get_num_threads() - 1)
    filtered = omp_get_thread_num() == omp_get_num_threads() - 1;
  }
#pragma omp target data map(row)
#pragma omp target data use_device_addr(row)
#pragma omp target has_device_addr(row)
  row[1] += 10;
  show(x, 8), show(v, 8), show((int[]){!!r[0], r[1], filtered, row[1]}, 4);
}

// Each iteration waits for the one before it, also across the end of a row.
static void previous_iteration(void) {
  int value = 1;
#pragma omp parallel for ordered(1) schedule(static, 1)
  for (int i = 0; i < 6; i++) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
    value = 2 * value + i;
#pragma omp ordered doacross(source : omp_cur_iteration)
  }
  printf("%d\n", value);
}

int main(int count, char **arguments) {
  comparisons();
  on_the_device();
  previous_iteration();
  if (count > 5) {
#pragma omp error at(execution) severity(fatal) message("too many arguments")
  }
#pragma omp error at(compilation) severity(warning) message("only a warning")
  return 0;
}
