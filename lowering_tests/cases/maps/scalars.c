// A scalar that must come back can't be a literal.
int scalars(int by_value, int sent, int both) {
  int result, copy = 4;
#pragma omp target map(to : sent) map(from : result) map(tofrom : both) firstprivate(copy)
  {
    result = by_value + sent + copy;
    both++;
  }
  return result + both;
}
