void clear(int a[8][8]) {
  int row, column;
  // layers: error = column
#pragma omp parallel for default(none) shared(a)
  for (row = 0; row < 8; row++)
    for (column = 0; column < 8; column++) a[row][column] = 0;
}
