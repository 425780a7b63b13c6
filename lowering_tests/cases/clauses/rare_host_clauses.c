// Clauses that seldom appear must reach the runtime too.
#include <omp.h>

struct cell { int value, row[4]; };
int counter;
#pragma omp allocate(counter) allocator(omp_default_mem_alloc)

void scopes(int *a, int n) {
  int sum = 0;
#pragma omp parallel
  {
#pragma omp for schedule(nonmonotonic : guided, n) nowait
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp for schedule(nonmonotonic : dynamic) lastprivate(sum)
    for (int i = 0; i < n; i++) sum = i;
#pragma omp for schedule(guided) ordered
    for (int i = 0; i < n; i++) {
#pragma omp ordered threads
      a[0] += i;
    }
#pragma omp for schedule(auto) nowait
    for (int i = 0; i < n; i++)
#pragma GCC unroll 2
      for (int j = 0; j < 4; j++) a[i] += j;
#pragma omp for schedule(dynamic, sum) lastprivate(sum)
    for (int i = 0; i < n; i++) sum = i;
  }
}

void tasks(struct cell *cells, int *p, int n) {
  int local = 0;
#pragma omp task depend(in : cells[1].row[1:2]) depend(out : *p, (cells + 1)->value) priority(n)
  p[0] = cells[1].row[1];
#pragma omp task depend(inout : ([n])p) if(n > 1) final(n < 4)
  p[1] = 1;
#pragma omp task firstprivate(local) allocate(omp_default_mem_alloc : local)
  local++;
#pragma omp taskyield
}

void leagues(int *a, int n) {
#pragma omp teams distribute parallel for num_teams(n) thread_limit(4) dist_schedule(static, 2)
  for (int i = 0; i < n; i++) a[i] = i;
#pragma omp teams thread_limit(n)
#pragma omp distribute simd
  for (__int128 i = 0; i < n; i += 2) a[i] = 0;
}
