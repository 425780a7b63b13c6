void work(void) {
  goto inside; // layers: error = branch|label|jump|entry
#pragma omp single
  { inside:; }
}
