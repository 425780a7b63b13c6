void fill(void) {
  int scalar = 0, array[4], *pointer = array;
  struct { int x; } record;
  // layers: facts = shared(scalar, array, pointer, record)
#pragma omp parallel
  record.x = array[0] = *pointer = scalar++;
}
