void twice(int (&cells)[8]) {
#pragma omp parallel for schedule(dynamic)
  for (auto &cell : cells) cell *= 2;
}
