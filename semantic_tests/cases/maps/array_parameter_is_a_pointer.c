void clear(int a[16], int grid[4][4]) {
  // layers: facts = map(pointer: a, grid)
#pragma omp target
  a[0] = grid[0][0];
}
