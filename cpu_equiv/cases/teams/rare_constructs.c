// Directives that kernels seldom hold, and loops whose form decides how a kernel can share them.
#include <omp.h>
#include <stdio.h>

struct sum { int count; long total; };
#pragma omp declare reduction(gather : struct sum : omp_out.count += omp_in.count, omp_out.total += omp_in.total)

#pragma omp declare target
static int count_threads(int wanted) {
  int threads = 0;
#pragma omp parallel num_threads(wanted) reduction(+ : threads)
  threads++;
  return threads;
}
static int descend(int depth) {
  int below = 0;
  if (depth) below = descend(depth - 1);
#pragma omp parallel for reduction(+ : below)
  for (int i = 0; i < 3; i++) below += i;
  return below;
}
static void add_row(int *row, int n, int amount) {
#pragma omp loop bind(thread)
  for (int i = 0; i < n; i++) row[i] += amount;
#pragma omp simd lastprivate(amount)
  for (int i = 0; i < n; i++) amount = i;
  row[0] += amount;
}
#pragma omp end declare target

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

static void inside_a_team(int no) {
  int out[12] = {0};
#pragma omp target map(out)
  {
#pragma omp parallel if(no) num_threads(3)
    out[0] = omp_get_num_threads();
#pragma omp parallel if(!no) num_threads(3)
    {
      int pair[2] = {0}, own = 0;
#pragma omp single copyprivate(pair, own)
      pair[1] = 4, own = 5;
#pragma omp critical(first)
#pragma omp critical(second)
      out[1] += pair[1] + own;
#pragma omp barrier
#pragma omp sections reduction(+ : out[2])
      {
        out[2] += 1;
#pragma omp section
#pragma omp critical
        out[2] += 10;
#pragma omp section
        out[2] += 100;
      }
#pragma omp single
      out[1] /= omp_get_num_threads();
    }
    omp_set_num_threads(2);
#pragma omp parallel
#pragma omp single
    out[3] = omp_get_num_threads() <= 2;
    int threads = count_threads(1);
    out[4] = threads + descend(2);
    add_row(out + 5, 2, 20);
#pragma omp taskgroup
#pragma omp task firstprivate(threads) shared(out)
    out[7] = ++threads;
    int large[6000], larger[6000];
    struct { int cells[11000]; } largest;
#pragma omp parallel for
    for (int i = 0; i < 6000; i += 500) large[i] = i, larger[i] = 2 * i, largest.cells[i] = 3 * i;
    out[8] = large[5500] + larger[500] + largest.cells[1000] + sizeof larger + threads;
    int round;
    for (round = 0; ; round++) {
      if (round == 1) continue;
      if (round > 2) goto done;
#pragma omp parallel num_threads(2)
#pragma omp master
      out[9] += round + 1;
    }
  done:
    do {
      switch (round--) {
      case 2: break;
      default:
#pragma omp parallel num_threads(2)
#pragma omp master
        out[10] += 10 + round;
      }
    } while (round);
  }
  show(out, 11);
}

static void loops(int n, int *ends) {
  int a[12] = {0}, grid[4][4] = {{0}}, i, j, last = -1, position = 0;
  struct sum sum = {1, 2};
#pragma omp target teams distribute parallel for map(a) reduction(gather : sum) schedule(static)
  for (int k = n; k > -n / 2; k -= 2) sum.count++, sum.total += k;
#pragma omp target map(a)
#pragma omp parallel for
  for (int *p = a + 10; p > a; p -= 3) *p = p - a;
#pragma omp target teams distribute parallel for map(a, ends[0:1]) dist_schedule(static)
  for (int k = 0; k < *ends; k++) a[k] += 100;
#pragma omp target parallel for map(a, last) lastprivate(conditional : last)
  for (int k = 0; k < 12; k++)
    if (a[k] == 7) last = k;
#pragma omp target parallel for map(a) ordered(1)
  for (int k = 1; k < 4; k++) {
#pragma omp ordered depend(sink : k - 1)
    a[k] += a[k - 1];
#pragma omp ordered depend(source)
  }
#pragma omp target map(a, position)
#pragma omp parallel for linear(position) schedule(static, 5)
  for (int k = 0; k < 12; k++) a[k] += position++;
  show(a, 12);
#pragma omp target map(i, j, grid)
#pragma omp parallel for collapse(2) lastprivate(i, j)
  for (i = 0; i < 4; i++)
    for (j = 0; j <= i; j++) grid[i][j] = i + j;
#pragma omp target teams distribute parallel for reduction(+ : grid[2][1:2]) if(parallel : n < 0)
  for (int k = 0; k < n; k++) grid[2][1 + k % 2] += k;
#pragma omp target teams map(grid) num_teams(2)
  {
#pragma omp distribute parallel for
    for (int k = 0; k < n / 3; k++) grid[0][k] += 1;
#pragma omp distribute
    for (int k = 0; k < 4; k++) grid[1][k] += k;
  }
#pragma omp target teams map(grid)
  {
#pragma omp distribute parallel for
    for (int k = 0; k < 4; k++) grid[3][k] += 10;
#pragma omp distribute
    for (int k = 0; k < -~n - 9; k++) grid[1][k] *= 2;
  }
  show(&grid[0][0], 4), show(grid[1], 4), show(grid[2], 4), show(grid[3], 4);
  show((int[]){sum.count, sum.total, last, position, i, j}, 6);
}

// A mapped scalar that the loop only reads may still change through a pointer.
static void scalars_with_aliases(void) {
  int scale = 2, *alias = &scale, out[4] = {0}, cells[4], *cursor = cells, seen;
  static int bias = 5;
#pragma omp target map(scale, out) map(to : bias)
  for (int i = 0; i < 4; i++) out[i] = scale + bias, *alias += 1;
#pragma omp target teams distribute parallel for map(to : scale, bias) map(from : cells)
  for (int i = 0; i < 4; i++) cells[i] = out[i] * scale + bias;
#pragma omp target map(from : seen) map(cells)
  {
    int *walker = cursor;
#pragma omp atomic seq_cst
    walker += 2;
#pragma omp atomic read
    seen = *walker;
#pragma omp atomic capture
    cells[0] = cells[1] = 100 - cells[1];
  }
  show(cells, 4);
  printf("%d %d\n", scale, seen);
}

int main(void) {
  inside_a_team(0);
  loops(12, (int[]){2});
  scalars_with_aliases();
  return 0;
}
