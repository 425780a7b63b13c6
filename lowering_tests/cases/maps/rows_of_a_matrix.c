// A section of rows counts whole rows, and a section of one row counts its elements.
void rows(float (*grid)[16], int first, int count) {
  double cube[4][5][6] = {{{0}}};
  int table[8][10] = {{0}};
#pragma omp target map(tofrom : grid[first : count][0 : 16]) map(to : cube[1 : 2][ : ][ : ], table[3][2 : 4])
  grid[first][0] = cube[1][0][0] + table[3][2];
}
