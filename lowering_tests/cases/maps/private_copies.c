// A firstprivate array needs a copy of its own, and a private variable needs nothing.
int smooth(int index) {
  int weights[3] = {1, 2, 1}, scratch, result;
#pragma omp target firstprivate(weights) private(scratch) map(from : result)
  {
    scratch = weights[index]++;
    result = scratch + weights[index];
  }
  return result;
}
