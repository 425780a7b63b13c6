int global;
void spawn(int amount) {
  static int local;
  // layers: facts = shared(global, local) firstprivate(amount)
#pragma omp task
  global = local += amount;
}
