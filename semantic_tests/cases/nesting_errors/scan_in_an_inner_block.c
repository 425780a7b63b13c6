void work(int *a, int sum) {
#pragma omp simd reduction(inscan, + : sum) // layers: error = scan
  for (int i = 0; i < 4; i++) {
    sum += a[i];
    if (i) {
#pragma omp scan inclusive(sum)
    }
    a[i] = sum;
  }
}
