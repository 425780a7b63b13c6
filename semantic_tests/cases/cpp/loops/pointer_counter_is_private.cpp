void clear(double *first, double *last, double value) {
  double *at;
  // layers: facts = private(at) shared(value)
#pragma omp parallel for
  for (at = first; at < last; ++at) *at = value;
}
