// The size of the array is known only at run time.
int last_square(int n) {
  int squares[n + 1];
#pragma omp target teams distribute parallel for map(from : squares)
  for (int i = 0; i <= n; i++) squares[i] = i * i;
  return squares[n];
}
