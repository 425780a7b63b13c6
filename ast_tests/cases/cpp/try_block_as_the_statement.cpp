void risky();
void run(int *failures) {
#pragma omp parallel
  try {
    risky();
  } catch (int) {
#pragma omp atomic
    ++*failures;
  }
}
