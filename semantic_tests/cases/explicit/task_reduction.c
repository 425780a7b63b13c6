int total(void) {
  int sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
  {
    // layers: facts = in_reduction(sum)
#pragma omp task in_reduction(+ : sum)
    sum += 1;
  }
  return sum;
}
