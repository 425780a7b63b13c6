void work(int *a) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < 4; i++) {
#pragma omp cancel for // layers: error = nowait
    }
#pragma omp for ordered
    for (int i = 0; i < 4; i++) {
#pragma omp cancel for // layers: error = ordered
    }
#pragma omp sections nowait
    {
      {
#pragma omp cancel sections // layers: error = nowait
      }
    }
  }
}
