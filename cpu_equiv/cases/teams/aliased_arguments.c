// A kernel stays right when two of its pointers reach the same storage, however it stores.
#include <stdio.h>

enum { N = 2048 };
struct cell { int value; };

#pragma omp declare target
static void put(int *place, int value) { *place = value; }
#pragma omp end declare target

static void by_subscript(int *to, const int *from) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32)
  for (int i = 0; i < N; i++) {
    int before = from[i];
    i[to] = before + 1;
    to[i] += 2 * from[i];
  }
}

static void by_call(int *to, const int *from) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32)
  for (int i = 0; i < N; i++) {
    put(&to[i], from[i] + 1);
    put(to + i, 3 * from[i]);
  }
}

static void by_member(struct cell *to, const struct cell *from) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32)
  for (int i = 0; i < N - 3; i++)
    for (int round = 0; round < 3; round++) (to + i)->value += from[i].value;
}

int main(void) {
  static int a[N], b[N];
  static struct cell c[N], d[N];
  long sums[4] = {0};
  for (int i = 0; i < N; i++) a[i] = c[i].value = i;
#pragma omp target data map(a, b, c, d)
  {
    by_subscript(a, a), by_subscript(b, a);
    by_call(a, a), by_call(a, b);
    by_member(c, c), by_member(d, c);
  }
  for (int i = 0; i < N; i++) sums[0] += a[i], sums[1] += b[i], sums[2] += c[i].value, sums[3] += d[i].value;
  printf("%ld %ld %ld %ld\n", sums[0], sums[1], sums[2], sums[3]);
  return 0;
}
