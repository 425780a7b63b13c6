int first, second;
#pragma omp threadprivate(first, second)
void work(void) {
  static int calls;
#pragma omp threadprivate(calls)
#pragma omp parallel
  calls += first + second;
}
