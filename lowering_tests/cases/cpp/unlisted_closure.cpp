// A closure that no clause lists may go as a private copy, since nothing can change it.
// layers: kernels = 1
template <typename Function> long add_up(int n, Function term) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += term(i);
  return sum;
}

long series(int slope) {
  return add_up(10, [slope](int i) { return slope * i; });
}
