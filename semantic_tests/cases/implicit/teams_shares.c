void league(void) {
  int ready = 0;
  // layers: facts = map(tofrom: ready)
#pragma omp target map(tofrom : ready)
  // layers: facts = shared(ready)
#pragma omp teams
  ready = 1;
}
