int global;
void use(int);
void spawn(void) {
#pragma omp parallel firstprivate(global)
  // layers: facts = firstprivate(global)
#pragma omp task
  use(global);
}
