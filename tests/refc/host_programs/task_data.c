// What tasks copy, what they wait for, and what they reduce.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { int low, high; } range;
#pragma omp declare reduction(widen : range : omp_out.low = omp_in.low < omp_out.low ? omp_in.low : omp_out.low, omp_out.high = omp_in.high > omp_out.high ? omp_in.high : omp_out.high) initializer(omp_priv = {99, -99})
long total;
static void add_later(long *cell) {
#pragma omp task in_reduction(+ : cell[0 : 1])
  *cell += 5;
}
static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a) final(n < 8) priority(n)
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 5) untied mergeable
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}
int main(void) {
  int n = 4, seen[4], chain = 1, cells[4] = {0}, gathered = 0, fib, i, last = 0;
  long bins[6] = {0}, *heap = calloc(8, sizeof *heap);
  range bounds = {3, 3};
  omp_depend_t object;
#pragma omp parallel
#pragma omp single
  {
    for (int k = 0; k < n; k++) {
      int lengths[k + 1];
      lengths[k] = 10 * k;
#pragma omp task
      seen[k] = lengths[k] + sizeof lengths;
      lengths[k] = -1;
    }
#pragma omp depobj(object) depend(inout : chain)
    for (int k = 0; k < n; k++) {
#pragma omp task depend(depobj : object) depend(out : cells[k : 1])
      cells[k] = chain = chain * 3 + k;
    }
#pragma omp task depend(iterator(k = n - 1 : -1 : -1), in : cells[k]) depend(mutexinoutset : gathered)
    gathered += cells[0] + cells[3];
#pragma omp taskwait depend(in : gathered)
    gathered *= 2;
#pragma omp depobj(object) destroy
    fib = fibonacci(12);
#pragma omp taskgroup task_reduction(+ : total, bins[1 : n], heap[2 : n]) task_reduction(widen : bounds)
    {
      for (int k = 0; k < 20; k++) {
#pragma omp task in_reduction(+ : total, bins[1 : n], heap[2 : n]) in_reduction(widen : bounds)
        {
          total++, bins[1 + k % 4] += k, heap[2 + k % 4]++;
          if (k > bounds.high) bounds.high = k;
          add_later(&total);
#pragma omp taskyield
        }
      }
    }
#pragma omp taskloop lastprivate(i, last) firstprivate(last) num_tasks(3) shared(cells)
    for (i = 0; i < 10; i++) last += i;
    omp_event_handle_t event;
#pragma omp task detach(event) depend(out : chain)
    omp_fulfill_event(event);
#pragma omp task depend(in : chain)
    chain++;
  }
#pragma omp parallel num_threads(3) reduction(task, + : total)
  {
    total++;
#pragma omp task in_reduction(+ : total)
    total += 100;
  }
  printf("%d %d | %d %d %d\n", seen[0], seen[3], chain, gathered, fib);
  printf("%ld %ld %ld %d %d | %d %d\n", total, bins[4], heap[5], bounds.low, bounds.high, i, last);
  return 0;
}
