void work(double x) {
#pragma omp simd linear(x) // layers: error = integ
  for (int i = 0; i < 8; i++) x++;
}
