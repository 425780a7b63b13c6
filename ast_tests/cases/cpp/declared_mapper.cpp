struct Row { int length; float *cells; };
#pragma omp declare mapper(deep : Row row) map(row.length, row.cells[0 : row.length])
void touch(Row &row) {
#pragma omp target map(mapper(deep), tofrom : row)
  row.cells[0] = 1;
}
