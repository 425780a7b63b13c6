// Each construct is one step from a restriction, on its right side.
struct item { unsigned flag : 1; int count, *values; };
int total;
static void add(int *sum, int value) { *sum += value; }
static void clear(int *sum) { *sum = 0; }
#pragma omp declare reduction(call : int : add(&omp_out, omp_in)) initializer(clear(&omp_priv))
#pragma omp declare reduction(copy : int *: omp_out = omp_in) initializer(omp_priv = omp_orig)

void orphaned(int *a, int value) {
#pragma omp ordered simd
  a[0]++;
#pragma omp distribute
  for (int i = 0; i < 4; i++) a[i]++;
#pragma omp single copyprivate(value)
  value = 1;
#pragma omp ordered
  a[0]++;
}

void work(int *a, const int *fixed, struct item item, struct item *items, unsigned n, int i) {
  const int limit = 4;
#pragma omp parallel firstprivate(a, limit) private(fixed)
  {
#pragma omp for reduction(+ : total, a[0:2])
    for (i = 0; i < limit; i++) total++, a[i % 2]++;
#pragma omp critical(outer)
#pragma omp critical(inner)
#pragma omp critical
#pragma omp parallel
    {
#pragma omp barrier
    }
#pragma omp for ordered
    for (i = 0; i < 4; i++) {
#pragma omp ordered
      total++;
    }
#pragma omp for
    for (i = 0; i < 4; i++) {
      for (;;) break;
      do continue; while (0);
      switch (i) { case 1: break; default: continue; }
      goto next;
    next:;
    }
  }
#pragma omp parallel for simd ordered
  for (i = 0; i < 4; i++) {
#pragma omp ordered threads simd
    total++;
  }
#pragma omp parallel reduction(call : total) reduction(copy : a)
  total++;
#pragma omp target map(item.count, items[0:2], items->values[0:2])
  item.count++;
#pragma omp target parallel for if(target : n) if(parallel : n > 1) private(i)
  for (i = 4; 0 != i; i = i - 1) {}
#pragma omp for
  for (unsigned u = n; u > 0; u += -1) {}
#pragma omp for
  for (int k = {0}; k != 4; k -= -1) {}
#pragma omp for order(concurrent)
  for (i = 0; i < 4; i++) {
#pragma omp simd
    for (int k = 0; k < 4; k++) a[k]++;
  }
}
