// Clauses and list items that tasks seldom have.
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

struct cell { int value; };
static int global = 5;

// A detached task ends only when its event is fulfilled.
static void detached(void) {
  omp_event_handle_t event, copy;
  int ready = 0, fulfilled = 0, seen = -1, inside = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(event) depend(out : ready) shared(ready)
    ready = 1;
#pragma omp task depend(in : ready) shared(seen, fulfilled)
#pragma omp atomic read seq_cst
    seen = fulfilled;
    usleep(5000);
#pragma omp atomic write seq_cst
    fulfilled = 1;
    omp_fulfill_event(event);
#pragma omp task detach(copy) shared(inside)
    inside = 7, omp_fulfill_event(copy);
#pragma omp taskwait
  }
  printf("%d %d %d\n", ready, seen, inside);
}

// Each writer is slow, so its reader is right only if the two items name one place.
static void items(struct cell *cells) {
  int seen[5] = {0}, a[6] = {0}, grid[2][2] = {{0}};
  omp_depend_t object;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : grid[1][:2])
    usleep(3000), grid[1][0] = 1;
#pragma omp task depend(in : grid[global - 4:1][0:2])
    seen[0] = grid[1][0];
#pragma omp taskwait
#pragma omp task depend(iterator(long i = 2 : 4), out : a[i])
    usleep(3000), a[2] = 2, a[3] = 3;
#pragma omp task depend(iterator(i = 5 : 2 : -2), in : a[i])
    seen[1] = a[3];
#pragma omp taskwait depend(in : a[2])
    seen[2] = a[2];
#pragma omp depobj(object) depend(in : cells->value)
#pragma omp depobj(object) update(inout)
#pragma omp task depend(depobj : object) priority(1)
    usleep(3000), cells->value = 4;
#pragma omp task depend(in : cells[0].value) priority(global - 5) final(global > 4)
    seen[3] = cells->value + 10 * omp_in_final();
#pragma omp task priority(2) final(global < 4)
    seen[4] = omp_in_final();
#pragma omp taskwait
#pragma omp depobj(object) destroy
  }
  for (int i = 0; i < 5; i++) printf("%d%c", seen[i], i < 4 ? ' ' : '\n');
}

static void copies(int *sums) {
  int pair[2] = {1, 2}, last = 3, local = 4, out[3] = {0}, i;
  static int kept = 6;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskgroup task_reduction(+ : sums[1:2])
    for (int k = 0; k < 4; k++) {
#pragma omp task in_reduction(+ : sums[1:2])
      sums[1 + k % 2] += k;
    }
#pragma omp task firstprivate(local, global, kept) shared(out)
    out[0] = ++local + ++global + ++kept;
#pragma omp taskloop num_tasks(1) firstprivate(last, pair) lastprivate(last, pair) priority(3)
    for (i = 0; i < 5; i++) last += i, pair[i % 2] += i;
#pragma omp taskloop grainsize(2) lastprivate(i) reduction(* : last)
    for (i = 1; i < 6; i++) last *= i;
#pragma omp taskwait
    out[1] = local + global + kept;
  }
  printf("%d %d %d %d %d %d\n", out[0], out[1], last, pair[0], pair[1], i);
  printf("%d %d %d\n", sums[0], sums[1], sums[2]);
}

int main(void) {
  struct cell cells[2] = {{0}};
  detached();
  items(cells);
  copies((int[]){2, 10, 20});
  return 0;
}
