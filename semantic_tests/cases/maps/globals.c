int limit, table[8];
void fill(void) {
  // layers: facts = firstprivate(limit) map(tofrom: table)
#pragma omp target
  table[0] = limit;
}
