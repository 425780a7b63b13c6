#include "check.h"

struct vector {
  char tag;
  int length, fixed[8];
  int *values;
  struct vector *next;
};

#pragma omp declare target
int table[4] = {1, 2, 3, 4};
int *shared_buffer;
#pragma omp end declare target
static int linked = 1;
#pragma omp declare target link(linked)

static int look_up(int i) { return table[i] * linked; }

static void directions(void) {
  int in = 1, out = 0, both[6] = {1, 1, 1, 1, 1, 1}, copy[2] = {4, 5}, own = 3;
#pragma omp target map(to : in) map(from : out) map(both[2 : 3]) firstprivate(copy) private(own)
  own = copy[1]++, out = in++ + own, both[2] = both[4] = 7;
  CHECK(in * 1000 + out * 100 + copy[1] * 10 + own, 1653);
  CHECK(sum_of(both, 6), 18);
#pragma omp target data map(in)
  {
    in = 50;
#pragma omp target map(to : in)
    in += 1;
#pragma omp target map(always, to : in) map(from : out)
    out = in++;
  }
  CHECK(out * 100 + in, 5051);
#pragma omp target defaultmap(tofrom : scalar)
  own = 9;
  CHECK(own, 9);
#pragma omp target enter data map(to : both[0 : 2], both[4 : 2])
#pragma omp target exit data map(delete : both[0 : 2])
  CHECK(omp_target_is_present(both + 4, omp_get_default_device()), 1);
#pragma omp target exit data map(release : both[4 : 2])
}

static void members(void) {
  int first[4] = {0}, second[4] = {0};
  struct vector tail = {.values = second}, head = {'h', 4, {0}, first, &tail}, *p = &head;
#pragma omp target map(to : head.length) map(head.fixed[2 : 2], head.values[0 : 4])
  head.fixed[3] = head.values[1] = head.length++;
  CHECK(head.fixed[3] * 100 + first[1] * 10 + head.length, 444);
#pragma omp target enter data map(to : p[0 : 1], p->next[0 : 1], p->next->values[1 : 3])
#pragma omp target
  p->next->values[3] = p->next->length = 6;
  CHECK(second[3], 0);
#pragma omp target exit data map(from : p[0 : 1], p->next[0 : 1], p->next->values[1 : 3])
  CHECK(second[3] + tail.length, 12);
  CHECK(head.next == &tail && tail.values == second, 1);
  CHECK(omp_target_is_present(p, omp_get_default_device()), 0);
}

static void updates(int rows, int columns) {
  int grid[rows][columns];
  for (int i = 0; i < rows * columns; i++) grid[i / columns][i % columns] = 0;
#pragma omp target data map(alloc : grid)
  {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) grid[i][j] = sizeof grid[0] / sizeof(int);
#pragma omp target update from(grid[1 : 2][1 : 3])
    CHECK(sum_of(grid[0], rows * columns), 6 * columns);
#pragma omp target update from(grid[0][0 : 2 : 2])
    CHECK(grid[0][0] + grid[0][1] + grid[0][2], 2 * columns);
#pragma omp target update from(grid[0 : rows][0 : columns]) if (rows)
    CHECK(sum_of(grid[0], rows * columns), rows * columns * columns);
  }
}

static void globals(void) {
  int out = 0, buffer[2] = {0};
  table[0] = table[1] = 10, linked = 3, shared_buffer = buffer;
#pragma omp target update to(table[1])
#pragma omp target map(from : out) map(to : linked) map(shared_buffer[0 : 2])
  out = look_up(0) + look_up(1), shared_buffer[1] = 8;
  CHECK(out, 33);
  CHECK(buffer[1], 8);
}

static void devices(void) {
  int values[3] = {0}, *p = values, on_host = -1, kept = 1;
#pragma omp target data map(values) use_device_ptr(p)
#pragma omp target is_device_ptr(p)
  p[2] = 5;
  CHECK(values[2], 5);
  for (int offloads = 0; offloads < 2; offloads++) {
#pragma omp target if (offloads) map(from : on_host)
    on_host = omp_is_initial_device(), kept++;
    CHECK(on_host, !offloads);
  }
#pragma omp target device(omp_get_initial_device()) map(from : on_host)
  on_host = omp_is_initial_device();
  CHECK(on_host + kept, 2);
  int *buffer = omp_target_alloc(sizeof *buffer, omp_get_default_device()), *before = buffer;
#pragma omp target data use_device_ptr(buffer)
  CHECK(buffer == before, 1);
  omp_target_free(before, omp_get_default_device());
  struct vector *none = NULL;
#pragma omp target data map(none->values[0 : none->length]) if (none)
#pragma omp target nowait depend(out : values)
  values[0] = 1;
#pragma omp taskwait
  CHECK(values[0], 1);
}

/* One thread has a quicker version of a loop, which overlapping pointers must not get. */
static void add_in_order(int n, int *to, int *from) {
#pragma omp target map(to : n)
  for (int i = 0; i < n; i++) to[i] += from[i];
}

static void overlaps(void) {
  int values[4] = {1, 1, 1, 1}, others[4] = {0}, limit = 4, *alias = &limit, rounds = 0;
#pragma omp target data map(values, others)
  {
    add_in_order(3, values + 1, values);
    add_in_order(4, others, values);
  }
  CHECK(others[3], 4);
#pragma omp target map(limit, rounds)
  for (int i = 0; i < limit; i++) *alias = 2, rounds++;
  CHECK(rounds, 2);
}

int main(void) {
  overlaps();
  directions();
  members();
  updates(4, 5);
  globals();
  devices();
  return report();
}
