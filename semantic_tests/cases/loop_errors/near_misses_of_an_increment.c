// Each loop differs from the canonical form in its increment alone.
void work(int n, int j) {
#pragma omp for
  for (int i = 1; i < n; i <<= 1) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i |= i + 1) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i ^= i - 1) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = n; i > 0; i = i / 2) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i = j & i) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i = j | i) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i = -i) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; i = j + 1) {} // layers: error = increment|add|canonical
#pragma omp for
  for (int i = 1; i < n; -i) {} // layers: error = increment|add|canonical
}
