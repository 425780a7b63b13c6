void update(int x) {
  // layers: error = repeats
#pragma omp target update to(x) from(x)
}
