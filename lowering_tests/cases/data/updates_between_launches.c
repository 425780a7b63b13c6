// Each update keeps its direction, its section and its place.
void exchange(float *field, int n, int rounds) {
#pragma omp target enter data map(to : field[0 : n])
  for (int round = 0; round < rounds; round++) {
#pragma omp target update to(field[0 : 1])
#pragma omp target teams distribute parallel for
    for (int i = 1; i < n; i++) field[i] += field[0];
#pragma omp target update from(field[n - 1 : 1])
    field[0] = field[n - 1];
  }
#pragma omp target exit data map(from : field[0 : n])
}
