void shadow(int *out) {
  int value = 1;
  // layers: facts = shared(out, value)
#pragma omp parallel
  {
    int doubled = 2 * value;
    // layers: facts = firstprivate(doubled)
#pragma omp task
    {
      int value = doubled;
      *out = value;
    }
  }
}
