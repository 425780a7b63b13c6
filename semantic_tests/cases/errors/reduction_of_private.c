void work(void) {
  int sum;
#pragma omp parallel private(sum)
  // layers: error = sum|shared
#pragma omp for reduction(+ : sum)
  for (int i = 0; i < 8; i++) sum += i;
}
