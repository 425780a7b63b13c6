#define PARALLEL_FOR _Pragma("omp parallel for schedule(static)")
void work(int *a) {
  PARALLEL_FOR
  for (int i = 0; i < 8; i++) a[i] = 0;
}
