void work(int *a) {
#pragma omp barrier
  {
#pragma omp atomic
    a[0]++;
  }
}
