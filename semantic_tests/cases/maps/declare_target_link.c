int linked;
#pragma omp declare target link(linked)
void store(int value) {
  // layers: facts = map(tofrom: linked) firstprivate(value)
#pragma omp target
  linked = value;
}
