struct Point { int x, y; };
int shift(Point *origin) {
  auto copy = *origin;
  auto step = origin->x;
  auto link = origin;
  // layers: facts = map(tofrom: copy) firstprivate(step) map(pointer: link)
#pragma omp target
  copy.y = step + (link != nullptr);
  return copy.y;
}
