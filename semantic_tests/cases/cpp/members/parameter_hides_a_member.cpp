struct Grid {
  double width[3];
  void resize(int width, int (&out)[2]);
};
void Grid::resize(int width, int (&out)[2]) {
  // layers: facts = firstprivate(width) map(tofrom: out)
#pragma omp target
  out[0] = width;
}
