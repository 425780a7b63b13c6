namespace tables { int squares[8]; }
void fill() {
  using namespace tables;
  // layers: facts = map(tofrom: squares)
#pragma omp target
  for (int i = 0; i < 8; i++) squares[i] = i * i;
}
