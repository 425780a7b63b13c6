struct limits { int threads; } limits;
void work(void) {
#pragma omp parallel num_threads(limits.teams) // layers: error = member
  {}
}
