// A reference to an array has the array's size, and not a pointer's.
// layers: kernels = 2
void fill(int (&row)[12], double (&grid)[3][5], int rows) {
#pragma omp target
  row[11] = 1;
#pragma omp target map(from : grid[1 : rows][ : ])
  grid[1][0] = 2;
}
