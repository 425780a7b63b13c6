#define NEVER _Pragma("omp barrier")
void work(int *a) {
#pragma omp parallel
  a[0] = 1;
}
