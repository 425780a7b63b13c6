// A use deep inside is a use in every construct around it.
void deep(void) {
  int hits = 0;
  // layers: facts = shared(hits)
#pragma omp parallel
#pragma omp single
#pragma omp critical
  hits++;
}
