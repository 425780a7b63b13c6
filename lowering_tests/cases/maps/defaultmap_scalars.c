// With this clause an unlisted scalar comes back.
int count_up(int n) {
  int count = 0;
#pragma omp target defaultmap(tofrom : scalar)
  for (int i = 0; i < n; i++) count++;
  return count;
}
