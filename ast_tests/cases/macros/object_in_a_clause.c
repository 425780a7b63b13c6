#define THREADS 4
void work(int *a) {
#pragma omp parallel num_threads(THREADS)
  a[0] = 1;
}
