// Each inner construct needs the whole team, which can't reach it.
void work(int *a) {
#pragma omp parallel
  {
#pragma omp critical
    {
#pragma omp barrier // layers: error = nest
    }
#pragma omp master
#pragma omp single // layers: error = nest
    a[0]++;
#pragma omp single
#pragma omp for // layers: error = nest
    for (int i = 0; i < 4; i++) a[i]++;
#pragma omp taskloop
    for (int i = 0; i < 4; i++) {
#pragma omp barrier // layers: error = nest
    }
#pragma omp task
#pragma omp master // layers: error = nest
    a[0]++;
  }
}
