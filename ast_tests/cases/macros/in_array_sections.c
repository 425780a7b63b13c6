#define FIRST 2
#define COUNT 6
void work(int *a) {
#pragma omp target map(tofrom : a[FIRST : COUNT])
  a[FIRST] = 1;
}
