int width(int, int);
void work(int *a, int n) {
#pragma omp parallel num_threads(n > 4 ? width(n, 2) : 1) if (a[0] && !(n & 1))
  a[0] = 1;
}
