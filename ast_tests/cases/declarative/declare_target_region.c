#pragma omp declare target
int factor = 2;
int scale(int n) { return factor * n; }
#pragma omp end declare target
void work(int *a) {
#pragma omp target map(tofrom : a[0 : 1])
  a[0] = scale(a[0]);
}
