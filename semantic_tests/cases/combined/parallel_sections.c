int pick(int seed) {
  int choice, scratch;
  // layers: facts = sections lastprivate(choice) firstprivate(seed) private(scratch)
#pragma omp parallel sections lastprivate(choice) firstprivate(seed) private(scratch)
  {
#pragma omp section
    choice = scratch = seed;
#pragma omp section
    choice = seed + 1;
  }
  return choice;
}
