// Each update is indivisible, the flush stays, and only the chosen thread raises the flag.
void publish(int *bins, int n, int *ready) {
#pragma omp parallel
  {
#pragma omp atomic
    bins[n] += 2;
#pragma omp flush
#pragma omp masked filter(n % 2)
#pragma omp atomic write
    *ready = 1;
  }
}
