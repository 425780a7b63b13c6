void fill(void) {
  float table[8];
#pragma omp target map(to : table[0:8])
  table[0] = 1;
}
