// Clauses and constructs that kernels seldom use mean what they mean on the host.
#include <omp.h>
#include <stdio.h>

struct limits { int low; struct { int high; } inner; };

static void seed(int *copy) { *copy = 1; }
#pragma omp declare target(seed)
#pragma omp declare reduction(product : int : omp_out *= omp_in) initializer(seed(&omp_priv))

#pragma omp declare target
static void fill(int *values, int count, int value) {
  if (count == 0) return;
#pragma omp parallel for
  for (int i = 0; i < count; i++) values[i] += value + i;
}
#pragma omp end declare target

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

int main(void) {
  int values[12] = {0}, results[10] = {0}, grid[3][4] = {{0}}, scale = 2, total = 0, product = 3;
  struct limits limits = {2, {9}};

  // The team's threads see what its first thread has stored in a firstprivate scalar.
#pragma omp target map(values, results)
  {
    scale += 3;
#pragma omp parallel for num_threads(scale - 2)
    for (int i = 0; i < 12; i++) values[i] = scale * i;
    for (int round = 0; round < 4; round++) {
      switch (round) {
      case 0: continue;
      case 1: fill(values, 0, 1000); break;
      default: fill(values, round, 100);
      }
      results[0] += round;
    }
    int last = 0, first = 4, i;
#pragma omp taskloop grainsize(3) firstprivate(first) lastprivate(last, i) shared(results)
    for (i = 10; i >= 0; i -= 3) last = first + i;
    results[1] = last, results[2] = i;
#pragma omp taskloop num_tasks(2) shared(results)
    for (int k = 3; k < 5; k++) results[k] = k * first;
#pragma omp parallel num_threads(3)
    {
#pragma omp sections firstprivate(first) lastprivate(first) nowait
      {
        results[5] = 50;
#pragma omp section
        results[6] = 60;
#pragma omp section
        results[7] = 70;
#pragma omp section
        first += 80;
      }
    }
    results[8] = first;
  }
  show(values, 12);
  show(results, 9);

#pragma omp target teams distribute parallel for map(values) reduction(product : product)
  for (int i = limits.low; i <= limits.inner.high; i += scale) values[i] = -i, product *= i;
#pragma omp target teams distribute parallel for map(values) map(to : scale) reduction(+ : total)
  for (int i = 24 / scale - 1; i > values[0] % 7; i = i - (scale + 1)) total += values[i];
  printf("%d %d\n", product, total);

  // An outer construct's copy lasts through all of a team's iterations.
#pragma omp target teams num_teams(1) firstprivate(scale) map(values)
#pragma omp distribute parallel for shared(scale)
  for (int i = 0; i < 12; i++) values[i] = scale + i;
#pragma omp target map(results)
#pragma omp parallel num_threads(1) firstprivate(scale)
#pragma omp for
  for (int i = 0; i < 4; i++) results[i] = scale++;
  show(values, 12);
  show(results, 4);

#pragma omp target teams distribute parallel for collapse(2) reduction(+ : grid[1:][:]) schedule(static, 2)
  for (long i = 5; i != 0; i--)
    for (unsigned char j = 250; j <= 253; j += 2) grid[1 + i % 2][j % 4] += i;
  for (int i = 0; i < 3; i++) show(grid[i], 4);

  int limit = 0, step = 3, position = 1;
#pragma omp target teams num_teams(1) thread_limit(3) map(limit)
#pragma omp parallel
#pragma omp master
  limit = omp_get_thread_limit() <= 3 && omp_get_num_threads() <= omp_get_thread_limit();
#pragma omp target map(values, position)
#pragma omp parallel for linear(position : -step) num_threads(2)
  for (int i = 0; i < 5; i++) values[i] = position, position -= step;
  printf("%d %d ", limit, position);
  show(values, 5);
  return 0;
}
