#include <limits.h>

#include "check.h"

static void counters(void) {
  int hits[300] = {0}, n = 7;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(5)
  for (unsigned char c = 250; c > 4; c -= 3) hits[c]++;
  CHECK(sum_of(hits, 300), 82);
  CHECK(hits[250] + hits[7], 2);
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = INT_MIN; i < INT_MAX - (1 << 28); i += 1 << 28) sum += i >> 28;
  CHECK(sum, -15);
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (long i = 1L << 40; i <= (1L << 40) + n; i++) sum += i >> 39;
  CHECK(sum, 1);
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = n; i < 0; i++) sum = 99;
  CHECK(sum, 1);
#pragma omp target parallel for map(hits)
  for (int *p = hits + 299; p >= hits; p -= 2) *p = -1;
  CHECK(hits[299] + hits[1] + hits[0], -2);
}

static void collapsed(void) {
  int cube[5][7][3] = {0}, i, j, k, last = 0, right = 0;
#pragma omp target teams distribute parallel for collapse(3) num_teams(2) num_threads(11) \
    lastprivate(last, i, j)
  for (i = 4; i >= 0; i--)
    for (j = 0; j < 14; j += 2)
      for (k = 0; k != 3; k++) last = cube[i][j / 2][k] += (i * 7 + j / 2) * 3 + k;
  for (int n = 0; n < 105; n++) right += cube[n / 21][n / 3 % 7][n % 3] == n;
  CHECK(right, 105);
  CHECK(last, 20);
  CHECK(i * 100 + j, -86);
  int sum = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
  for (i = 0; i < 10; i++)
    for (j = i; j < 10; j++) sum += j;
  CHECK(sum, 330);
}

static void order_among_iterations(void) {
  int last = 0, found = -1, chain[20] = {1};
#pragma omp target teams distribute parallel for collapse(2) lastprivate(last)
  for (int i = 0; i < 9; i++)
    for (int j = i; j < 5; j++) last = i * 10 + j;
  CHECK(last, 44);
#pragma omp target parallel for lastprivate(conditional : found) map(found)
  for (int i = 0; i < 100; i++)
    if (i % 13 == 0) found = i;
  CHECK(found, 91);
#pragma omp target parallel for ordered(1)
  for (int i = 1; i < 20; i++) {
#pragma omp ordered depend(sink : i - 1)
    chain[i] = 2 * chain[i - 1];
#pragma omp ordered depend(source)
  }
  CHECK(chain[19], 1 << 19);
}

static void schedules(void) {
  int team[40], thread[40], order[40], next = 0, right = 0;
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3) \
    dist_schedule(static, 12) schedule(static, 2)
  for (int i = 0; i < 40; i++) team[i] = omp_get_team_num(), thread[i] = omp_get_thread_num();
  for (int i = 0; i < 40; i++) right += team[i] == i / 12 % 2 && thread[i] == i % 12 / 2 % 3;
  CHECK(right, 40);
#pragma omp target parallel for ordered num_threads(6) map(next)
  for (int i = 0; i < 40; i++) {
    if (i % 2) continue;
#pragma omp ordered
    order[next++] = i;
  }
  for (int i = right = 0; i < 20; i++) right += order[i] == 2 * i;
  CHECK(right, 20);
  int step = 3;
#pragma omp target parallel for linear(step : 2) map(step) num_threads(4)
  for (int i = 0; i < 10; i++) order[i] = step, step += 2;
  CHECK(order[9] * 100 + step, 2123);
#pragma omp target teams loop
  for (int i = 0; i < 4; i++)
#pragma omp loop
    for (int j = 0; j < 10; j++) order[i * 10 + j] = j;
  CHECK(sum_of(order, 40), 180);
}

static void reductions(void) {
  int bins[4] = {1, 1, 1, 1}, wide[9] = {0}, *part = wide, length = 3;
  signed char least = 100;
  unsigned short mask = 0xffff;
  double most = -1e300;
  _Bool all = 1;
  long product = 3;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(96) \
    reduction(+ : bins, part[2 : length]) reduction(min : least) reduction(max : most) \
    reduction(& : mask) reduction(&& : all) reduction(* : product)
  for (int i = 0; i < 1000; i++) {
    bins[i % 4]++;
    part[2 + i % 3] += 2;
    if (i % 50 + 7 < least) least = i % 50 + 7;
    if (-1.0 - i > most) most = -1.0 - i;
    mask &= ~(1 << i % 9);
    all = all && i != 999;
    product *= i % 100 ? 1 : 2;
  }
  CHECK(bins[3], 251);
  CHECK(wide[1] + wide[2] + wide[5], 668);
  CHECK(least, 7);
  CHECK(most, -1);
  CHECK(mask, 0xfe00);
  CHECK(all, 0);
  CHECK(product, 3072);
}

struct best {
  double score;
  int at;
};
#pragma omp declare reduction(best : struct best : omp_out = omp_in.score > omp_out.score ? \
    omp_in : omp_out) initializer(omp_priv = omp_orig)

static void declared_reduction(void) {
  struct best best = {-1e9, -1};
#pragma omp target teams distribute parallel for reduction(best : best)
  for (int i = 0; i < 700; i++)
    if (-abs(i - 321) > best.score) best = (struct best){-abs(i - 321), i};
  CHECK(best.at, 321);
}

/* The second store shows in the last load only if the pointers aren't taken to be distinct. */
static void overwrite(int *a, int *b, int *out, int n) {
#pragma omp target teams distribute parallel for map(a[0 : n], b[0 : n]) map(from : out[0 : n])
  for (int i = 0; i < n; i++) {
    int before = b[i];
    a[i] = before + 1;
    out[i] = b[i];
  }
}

static void aliases(void) {
  int a[50] = {0}, b[50] = {0}, out[50];
  overwrite(a, b, out, 50);
  CHECK(sum_of(out, 50), 0);
  overwrite(b, b, out, 50);
  CHECK(sum_of(out, 50), 50);
#pragma omp target data map(a)
  overwrite(a, a, out, 50);
  CHECK(sum_of(out, 50), 100);
  int *whole = a, *upper = a + 25;
#pragma omp target data map(whole[25 : 25])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 25; i++) {
    whole[25 + i] = upper[i] + 1;
    out[i] = upper[i];
  }
  CHECK(sum_of(out, 25), 75);
}

int main(void) {
  counters();
  collapsed();
  order_among_iterations();
  schedules();
  reductions();
  declared_reduction();
  aliases();
  return report();
}
