void work(int n) {
#pragma omp for collapse(2) // layers: error = nested|loops
  for (int i = 0; i < n; i++)
    if (i)
      for (int j = 0; j < n; j++) {}
}
