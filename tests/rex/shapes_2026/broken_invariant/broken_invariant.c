void bump(int y) {
  // layers: error = .
#pragma omp parallel private(y) shared(y)
  y++;
}
