struct Extent {
  int low = 0, high = 0;
  void widen(const Extent &other);
};
#pragma omp declare reduction(widen : Extent : omp_out.widen(omp_in)) initializer(omp_priv = Extent())
int span(const Extent *parts) {
  Extent all;
  // layers: facts = reduction(all) shared(parts)
#pragma omp parallel for reduction(widen : all)
  for (int i = 0; i < 8; i++) all.widen(parts[i]);
  return all.high - all.low;
}
