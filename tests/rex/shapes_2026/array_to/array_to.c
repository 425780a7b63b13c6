void fill(void) {
  float table[8];
#pragma omp target
  table[0] = 1;
}
