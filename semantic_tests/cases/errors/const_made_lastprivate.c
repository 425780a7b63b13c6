void work(const int fixed) {
#pragma omp parallel for lastprivate(fixed) // layers: error = const|fixed
  for (int i = 0; i < 8; i++) {}
}
