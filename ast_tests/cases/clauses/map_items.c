struct grid { int size; double *cells; };
void work(struct grid grid, int rows[4][4]) {
#pragma omp target map(to : grid.size) map(always, tofrom : grid.cells[0 : grid.size]) map(from : rows[1 : 2][0 : 4])
  rows[1][0] = grid.cells[0] = grid.size;
}
