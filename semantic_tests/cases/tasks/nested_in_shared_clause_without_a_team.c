// The outer task shares it with its parent only, which is less than the whole team.
void use(int);
void spawn(void) {
  int value = 0;
  // layers: facts = shared(value)
#pragma omp task shared(value)
  {
    // layers: facts = firstprivate(value)
#pragma omp task
    use(value);
  }
#pragma omp taskwait
}
