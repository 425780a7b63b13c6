// Clears the first cell.
static void clear(int *cells) {
#pragma omp target map(from : cells[0 : 1])
  cells[0] = 0;
}
