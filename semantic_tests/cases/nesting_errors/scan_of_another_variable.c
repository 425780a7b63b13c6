void work(int *a, int sum, int other) {
#pragma omp simd reduction(inscan, + : sum)
  for (int i = 0; i < 8; i++) {
    sum += i;
    // layers: error = inscan
#pragma omp scan inclusive(sum, other)
    a[i] = sum;
  }
}
