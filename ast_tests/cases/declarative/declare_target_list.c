int table[8], large[64];
#pragma omp declare target(table)
#pragma omp declare target link(large)
void work(void) {
#pragma omp target map(to : large)
  table[0] = large[0];
}
