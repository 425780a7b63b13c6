// The end must use the section that the begin did, whatever the variables hold by then.
void shrink(int *a, int n) {
#pragma omp target data map(tofrom : a[0 : n])
  {
    while (n > 1) {
      n /= 2;
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++) a[i] += a[i + n];
      if (n == 3) break;
    }
    a = 0;
  }
}
