int work(const int *a, int *sums) {
  int sum = 0;
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < 8; i++) {
    sum += a[i];
#pragma omp scan inclusive(sum)
    sums[i] = sum;
  }
  return sum;
}
