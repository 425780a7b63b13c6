void number(int &position, int *out) {
  // layers: facts = linear(position)
#pragma omp simd linear(position : 3)
  for (int i = 0; i < 8; i++) {
    out[i] = position;
    position += 3;
  }
}
