int calls(void) {
  static int count;
  // layers: facts = shared(count)
#pragma omp parallel
#pragma omp atomic
  count++;
  return count;
}
