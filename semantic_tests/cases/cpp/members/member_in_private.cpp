struct Filter {
  int scratch;
  void apply(int *cells);
};
void Filter::apply(int *cells) {
  // layers: facts = private(scratch) shared(cells)
#pragma omp parallel private(scratch)
  {
    scratch = cells[0];
    cells[1] = scratch;
  }
}
