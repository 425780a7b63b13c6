// layers: openmp = 5.0
int total(int n) {
  int sum = 0;
  // layers: facts = target map(tofrom: sum)
  // layers: facts = teams reduction(sum)
  // layers: facts = for reduction(sum)
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}
