void bump(int (&cells)[16], int step) {
  // layers: facts = shared(step)
#pragma omp parallel for
  for (int &cell : cells) cell += step;
}
