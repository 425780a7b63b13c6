// The specification leaves this to the compiler, so only its profile can demand a schedule.
void clear(int *a, int n) {
  int i;
  // layers: facts = private(i)
#pragma omp for
  for (i = 0; i < n; i++) a[i] = 0;
}
