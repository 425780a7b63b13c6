int pick(void) {
  int choice = 0;
#pragma omp parallel
  // layers: facts = lastprivate(choice)
#pragma omp sections lastprivate(choice)
  {
#pragma omp section
    choice = 1;
#pragma omp section
    choice = 2;
  }
  return choice;
}
