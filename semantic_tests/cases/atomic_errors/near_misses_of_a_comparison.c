// Each statement differs from a conditional update in one operator or one operand.
void work(int x, int y, int e, int d, int v, int r) {
#pragma omp atomic compare
  if (x >= e) { x = e; } // layers: error = atomic|expected|compar
#pragma omp atomic compare
  if (x = e) { x = d; } // layers: error = atomic|expected|compar
#pragma omp atomic compare
  x = x > e ? d : x; // layers: error = atomic|expected|compar
#pragma omp atomic compare
  x = x + e; // layers: error = atomic|expected|compar
#pragma omp atomic compare
  x = e; // layers: error = atomic|expected|compar
#pragma omp atomic compare capture
  { r = x < e; if (r) { x = e; } } // layers: error = atomic|expected|compar
#pragma omp atomic compare capture
  { r = x != e; if (r) { x = d; } } // layers: error = atomic|expected|compar
#pragma omp atomic compare capture
  { r = x == e; if (r) { y = d; } } // layers: error = atomic|expected|compar
}
