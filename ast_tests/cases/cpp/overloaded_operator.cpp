struct Vector { double part[4]; };
Vector &operator+=(Vector &left, const Vector &right) {
#pragma omp simd simdlen(4)
  for (int i = 0; i < 4; i++) left.part[i] += right.part[i];
  return left;
}
