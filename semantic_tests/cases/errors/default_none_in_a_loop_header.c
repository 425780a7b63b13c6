// The bounds and the step of a combined construct's loop are uses inside its outer leaf.
void work(int first, int limit, int step) {
#pragma omp parallel for default(none) // layers: error = first
  for (int i = first; i < 8; i++) {}
#pragma omp teams distribute default(none) // layers: error = limit
  for (int i = 0; i < limit; i++) {}
#pragma omp parallel for simd default(none) // layers: error = step
  for (int i = 0; i < 8; i += step) {}
}
