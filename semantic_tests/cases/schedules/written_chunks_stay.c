#define CHUNK 16
void clear(int *a, int n) {
  // layers: facts = schedule(dynamic, 16)
#pragma omp for schedule(dynamic, CHUNK)
  for (int i = 0; i < n; i++) a[i] = 0;
  // layers: facts = schedule(static, 3)
#pragma omp for schedule(static, 3)
  for (int i = 0; i < n; i++) a[i] = 1;
}
