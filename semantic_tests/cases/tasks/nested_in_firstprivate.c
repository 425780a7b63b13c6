void use(int);
void spawn(void) {
  int value = 0;
#pragma omp parallel
  // layers: facts = firstprivate(value)
#pragma omp task firstprivate(value)
  {
    // layers: facts = firstprivate(value)
#pragma omp task
    use(value);
  }
}
