struct Span { int count; double *first; };
#pragma omp declare mapper(Span s) map(s, s.first[0 : s.count])
void zero(Span view) {
  // layers: facts = map(tofrom: view)
#pragma omp target map(tofrom : view)
  view.first[0] = 0;
}
