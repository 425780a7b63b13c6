struct Table {
  Table(int *cells);
  ~Table();
};
Table::Table(int *cells) {
#pragma omp parallel for schedule(static, 2)
  for (int i = 0; i < 8; i++) cells[i] = 0;
}
Table::~Table() {
#pragma omp taskwait
}
