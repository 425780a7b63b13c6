int count;
typedef int count; // layers: error = count
void work(void) {
#pragma omp parallel
  {}
}
