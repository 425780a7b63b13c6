void work(int *out, int forgotten) {
#pragma omp parallel default(none) shared(out)
  *out = forgotten; // layers: error = forgotten
}
