namespace state { int cursor; }
void advance(int *out) {
  // layers: facts = firstprivate(cursor) shared(out)
#pragma omp parallel firstprivate(state::cursor)
  out[0] = ++state::cursor;
}
