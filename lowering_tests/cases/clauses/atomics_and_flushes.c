// Each update is indivisible, and the flush stays between the data and its flag.
void publish(int *bins, int n, int *ready) {
#pragma omp parallel
  {
#pragma omp atomic
    bins[n] += 2;
#pragma omp flush
#pragma omp atomic write
    *ready = 1;
  }
}
