// A loop reads what it has just stored, however the store is written. A compiler that takes the
// array for read-only, or two names for different storage, gets an old value.
#include <math.h>
#include <stdio.h>
#include <string.h>

struct cell { int value, pair[2]; };

#pragma omp declare target
int resident[4];
static void store(int *place, int value) { *place = value; }
static void store_resident(int i) { resident[i] = 70 + i; }
#pragma omp end declare target

#define EACH _Pragma("omp target teams distribute parallel for num_teams(2) thread_limit(2)") \
  for (int i = 0; i < 4; i++)

static void show(const int *values) { printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]); }

// The caller passes one array as both `to` and `from`.
static void kernels(int *to, const int *from, int *sums, struct cell *cells, const struct cell *same) {
  EACH { to[i]++; sums[i] += from[i]; }
  EACH { --*(to + i); sums[i] += 2 * *(from + i); }
  EACH { i[to] = 5; sums[i] += i[from]; }
  EACH { store(&to[i], 7 + i); sums[i] += from[i]; }
  EACH { int value = 9; memcpy(to + i, &value, sizeof value); sums[i] += from[i]; }
  EACH { int *own = to; own[i] *= 2; sums[i] += from[i]; }
  EACH { frexp(8.0, &to[i]); sums[i] += from[i]; }
  EACH for (int k = 0; k < 3; k++) sums[i] += 1 + (to[i] += k, from[i]);
  EACH { cells[i].pair[1] = i, (cells + i)->value = 3; sums[i] += same[i].pair[1] * same[i].value; }
  EACH { ((int *)(long)to)[i] = 11; sums[i] += from[i]; }
}

int main(void) {
  int a[4] = {1, 2, 3, 4}, sums[4] = {0}, *view = resident, late[4];
  struct cell cells[4] = {{0}};
#pragma omp target data map(a, sums, cells)
  kernels(a, a, sums, cells, cells);
  show(a), show(sums);

#pragma omp target teams distribute parallel for map(from : late)
  for (int i = 0; i < 4; i++) store_resident(i), late[i] = view[i];
  show(late);
  return 0;
}
