void work(int *mapped, int *implied) {
#pragma omp target map(mapped[0:8])
  // layers: facts = firstprivate(mapped, implied)
#pragma omp task
  mapped[0] = implied[0];
}
