// The kernel reads each literal as its own type, and updates what threads share indivisibly.
// layers: kernels = 1
double histogram(int *bins, int n, float weight, unsigned char mask) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : bins[0 : 256]) reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    sum += weight * i;
#pragma omp atomic
    bins[i & mask]++;
  }
  return sum;
}
