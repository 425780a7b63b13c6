// A named mapper is a modifier, and changes neither the direction nor `always`.
struct Matrix {
  int rows, columns;
  float *cells;
};
#pragma omp declare mapper(deep : Matrix m) map(m, m.cells[0 : m.rows * m.columns])

void exchange(Matrix matrix) {
#pragma omp target enter data map(always, mapper(deep), to : matrix)
#pragma omp target update from(mapper(deep) : matrix)
#pragma omp target exit data map(mapper(deep), delete : matrix)
}
