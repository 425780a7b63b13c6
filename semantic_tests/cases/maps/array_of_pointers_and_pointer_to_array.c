void clear(int (*row)[4]) {
  int *cells[4];
  // layers: facts = map(tofrom: cells) map(pointer: row)
#pragma omp target
  cells[0] = *row;
}
