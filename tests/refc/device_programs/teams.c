#include "check.h"

static void sequential_code_between_forks(void) {
  int out[4] = {0}, rounds = 5;
#pragma omp target teams distribute num_teams(3) thread_limit(64)
  for (int team = 0; team < 4; team++) {
    int cells[40], total = 0, n = 10 * (team + 1), scratch[n];
    if (team == 2) continue;
    for (int round = 0;; round++) {
      if (round == rounds) break;
#pragma omp parallel for
      for (int i = 0; i < n; i++) cells[i] = scratch[i] = round;
      switch (round % 2) {
        case 0:
          total++;
          break;
        default:
#pragma omp parallel for reduction(+ : total) num_threads(7)
          for (int i = 0; i < n; i++) total += cells[i] + scratch[n - 1 - i];
      }
    }
    out[team] = total;
  }
  CHECK(out[0], 83);
  CHECK(out[1], 163);
  CHECK(out[2], 0);
  CHECK(out[3], 323);
}

static void orphan(int *counts) {
#pragma omp for
  for (int i = 0; i < 100; i++) counts[i]++;
#pragma omp single
  counts[0] = counts[99] + 10;
}

static void worksharing(int width) {
  int ring[64] = {0}, seen[64] = {0}, counts[100] = {0}, parts = 0, last = 0, inner = 0, flag = 0;
#pragma omp target map(parts, last, inner)
  {
    int tally = 0;
#pragma omp parallel num_threads(64)
    ring[omp_get_thread_num()] = -1;
#pragma omp parallel num_threads(width)
    {
      int me = omp_get_thread_num(), gift;
      ring[me] = me;
#pragma omp barrier
#pragma omp single copyprivate(gift)
      gift = 1000, flag = 2;
      seen[me] = ring[(me + 1) % omp_get_num_threads()] + gift + flag;
#pragma omp critical(tally)
      tally += me;
#pragma omp sections reduction(+ : parts) lastprivate(last)
      {
        parts += 1, last = 1;
#pragma omp section
        parts += 10, last = 2;
      }
      orphan(counts);
#pragma omp masked filter(1)
#pragma omp parallel
      inner = omp_get_level() * 10 + omp_get_num_threads();
    }
    parts += 100 * tally;
  }
  CHECK(sum_of(seen, 64), width * 1002 + width * (width - 1) / 2);
  CHECK(parts, 11 + 50 * width * (width - 1));
  CHECK(last, 2);
  CHECK(inner, 21);
  CHECK(sum_of(counts, 100), 110);
  CHECK(flag, 0);
}

static void atomics(void) {
  int taken[200] = {0}, ticket = 0, most = 0, swaps = 0, slot = 0;
  char small[2] = {0, 5};
  double real = 0;
  unsigned flipped = 7;
#pragma omp target teams distribute parallel for num_teams(4) num_threads(32) \
    map(most, real, flipped, swaps, slot)
  for (int i = 0; i < 200; i++) {
    int mine, won;
#pragma omp atomic capture
    mine = ticket++;
    taken[mine] = 1;
#pragma omp atomic
    real -= 0.5;
#pragma omp atomic
    flipped = 10 - flipped;
#pragma omp atomic seq_cst
    small[0] ^= i == 3;
#pragma omp atomic compare
    most = most < i ? i : most;
#pragma omp atomic compare capture
    {
      won = slot == 0;
      if (won) { slot = i + 1; }
    }
#pragma omp atomic
    swaps += won;
  }
  CHECK(sum_of(taken, 200), 200);
  CHECK(ticket, 0);
  CHECK(real, -100);
  CHECK(flipped, 7);
  CHECK(small[0] * 10 + small[1], 15);
  CHECK(most, 199);
  CHECK(swaps, 1);
}

static void tasks_and_api(void) {
  int sum = 0, facts[5], limit = 24;
#pragma omp target map(sum)
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    int own = 1;
#pragma omp task firstprivate(own)
    own = 50;
#pragma omp taskloop reduction(+ : sum)
    for (int i = 0; i < 10; i++) sum += own;
  }
  CHECK(sum, 10);
#pragma omp target teams num_teams(2) thread_limit(limit) map(from : facts)
  if (omp_get_team_num() == 1) {
    facts[0] = omp_get_num_teams() * 10 + omp_in_parallel();
#pragma omp parallel num_threads(500)
#pragma omp master
    facts[1] = omp_get_num_threads(), facts[2] = omp_get_thread_limit();
#pragma omp parallel if (limit < 0)
    facts[3] = omp_get_num_threads(), facts[4] = omp_is_initial_device();
  }
  CHECK(facts[0], 20);
  CHECK(facts[1], 24);
  CHECK(facts[2], 24);
  CHECK(facts[3], 1);
  CHECK(facts[4], 0);
}

static int count_threads(int wanted) {
  int count = 0;
  if (wanted < 1) return -1;
#pragma omp parallel num_threads(wanted)
#pragma omp atomic
  count++;
  return count;
}

static void fill(int n, int *values) {
#pragma omp distribute parallel for
  for (int i = 0; i < n; i++) values[i] += i;
}

static void forks_in_functions(void) {
  int counts = 0, values[300] = {0};
#pragma omp target map(counts)
  {
    int first = count_threads(6);
    counts = count_threads(0);
    counts += count_threads(first * 10);
  }
  CHECK(counts, 59);
#pragma omp target teams num_teams(3)
  fill(300, values);
  CHECK(sum_of(values, 300), 44850);
}

int main(void) {
  sequential_code_between_forks();
  worksharing(5);
  worksharing(64);
  forks_in_functions();
  atomics();
  tasks_and_api();
  return report();
}
