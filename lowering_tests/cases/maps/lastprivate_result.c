// On a combined construct a lastprivate scalar is mapped both ways, so it can't be a literal.
int last_square(int n) {
  int square = 0;
#pragma omp target teams distribute parallel for lastprivate(square)
  for (int i = 0; i < n; i++) square = i * i;
  return square;
}
