void work(void) {
#pragma omp flush(late) // layers: error = late
  int late = 0;
}
