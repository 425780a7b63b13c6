// Every thread gets the primary thread's value, before the primary thread changes it.
#include <omp.h>
#include <stdio.h>

struct state { int seed; char name[4]; };
static int level = 1, untouched = 2, history[3];
static struct state state;
#pragma omp threadprivate(level, untouched, history, state)

int main(void) {
  int seen[3];
#pragma omp parallel num_threads(3)
  untouched = 2;
  level = 40, untouched = 7, history[2] = 300, state = (struct state){5000, "abc"};
#pragma omp parallel num_threads(3) copyin(level, history, state)
  {
    seen[omp_get_thread_num()] = level + untouched + history[2] + state.seed + state.name[2] - 'c';
    level = history[2] = state.seed = 0;
  }
  printf("%d %d %d\n", seen[0], seen[1], seen[2]);
  level = 9;
#pragma omp parallel for num_threads(3) copyin(level) schedule(static, 1)
  for (int i = 0; i < 3; i++) seen[i] = level + i;
  printf("%d %d %d\n", seen[0], seen[1], seen[2]);
  return 0;
}
