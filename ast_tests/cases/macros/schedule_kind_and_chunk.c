#define KIND guided
#define CHUNK 8
void work(int *a) {
#pragma omp for schedule(KIND, CHUNK)
  for (int i = 0; i < 64; i++) a[i] = 0;
}
