#define FOR_ALL(i, n) _Pragma("omp parallel for") for (int i = 0; i < (n); i++)
void work(int *a) {
  FOR_ALL(k, 8) a[k] = 0;
  FOR_ALL(k, 4) { a[k] = 1; }
}
