// Inside a lambda, the clauses reach their variables through the closure.
// layers: kernels = 2
void twice(int *cells, int n, int teams) {
  auto by_reference = [&] {
#pragma omp target teams map(tofrom : cells[0 : n]) num_teams(teams)
    cells[0] = 1;
  };
  auto by_copy = [=](int start) {
#pragma omp target map(tofrom : cells[start : n - start])
    cells[start] = 2;
  };
  by_reference();
  by_copy(3);
}
