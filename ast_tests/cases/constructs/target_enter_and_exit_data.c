void work(int *a, int n) {
#pragma omp target enter data map(to : a[0 : n]) device(0)
  a[0] = 1;
#pragma omp target exit data map(delete : a[0 : n]) if (n > 0)
}
