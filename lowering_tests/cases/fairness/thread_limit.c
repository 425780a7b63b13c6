// A limit alone is the width, and with num_threads the smaller one is.
void fill(int *a, int n, int limit) {
#pragma omp target teams distribute parallel for thread_limit(48) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 1;
#pragma omp target teams distribute parallel for thread_limit(512) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 2;
#pragma omp target teams distribute parallel for thread_limit(limit) num_threads(200) map(from : a[0 : n])
  for (int i = 0; i < n; i++) a[i] = 3;
}
