int position;
void clear(int *a, int n) {
  // layers: facts = private(position)
#pragma omp for
  for (position = 0; position < n; position++) a[position] = 0;
}
