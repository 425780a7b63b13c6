static void inner(int *a) {
#pragma omp for
  for (int i = 0; i < 8; i++) a[i] = 0;
}
static int plain(int n) { return n + 1; }
void outer(int *a) {
#pragma omp parallel num_threads(plain(1))
  inner(a);
}
