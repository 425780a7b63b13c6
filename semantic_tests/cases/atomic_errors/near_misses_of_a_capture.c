// Each statement differs from a capture in one operator or one operand.
void work(int x, int y, int v) {
#pragma omp atomic capture
  { v = x; v = x; } // layers: error = atomic|expected
#pragma omp atomic capture
  { x++; x++; } // layers: error = atomic|expected
#pragma omp atomic capture
  { v += x; x++; } // layers: error = atomic|expected
#pragma omp atomic capture
  { v = y; x = 1; } // layers: error = atomic|expected
#pragma omp atomic capture
  v = x; // layers: error = atomic|expected
#pragma omp atomic capture
  v = -x; // layers: error = atomic|expected
}
