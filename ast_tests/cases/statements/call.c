void step(int);
void work(void) {
#pragma omp parallel
  step(1);
}
