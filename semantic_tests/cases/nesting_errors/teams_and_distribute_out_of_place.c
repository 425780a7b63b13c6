void work(int *a) {
#pragma omp task
#pragma omp teams // layers: error = nest
  a[0]++;
#pragma omp target map(a[0:4])
#pragma omp distribute // layers: error = nest
  for (int i = 0; i < 4; i++) a[i]++;
#pragma omp target data map(a[0:4])
#pragma omp teams // layers: error = nest
  a[0]++;
#pragma omp critical
#pragma omp teams // layers: error = nest
  a[0]++;
}
