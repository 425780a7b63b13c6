#define SCRATCH low, high
void bounds(int *out) {
  int low, high;
  // layers: facts = private(low, high) shared(out)
#pragma omp parallel private(SCRATCH)
  {
    low = 0, high = 9;
    *out = high - low;
  }
}
