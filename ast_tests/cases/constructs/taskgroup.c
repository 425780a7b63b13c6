void work(int *a) {
#pragma omp taskgroup
  {
#pragma omp task untied mergeable
    {
#pragma omp taskyield
      a[0] = 1;
    }
  }
}
