struct point { int x, y; };
void shift(int *out) {
  int steps[2] = {1, 2};
  struct point origin = {0, 0};
  // layers: facts = firstprivate(steps, origin) shared(out)
#pragma omp parallel firstprivate(steps, origin)
  *out = origin.x += steps[1];
}
