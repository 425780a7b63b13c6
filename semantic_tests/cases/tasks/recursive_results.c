int fibonacci(int n) {
  int first, second;
  if (n < 2) return n;
  // layers: facts = shared(first) firstprivate(n)
#pragma omp task shared(first)
  first = fibonacci(n - 1);
  // layers: facts = shared(second) firstprivate(n)
#pragma omp task shared(second)
  second = fibonacci(n - 2);
#pragma omp taskwait
  return first + second;
}
