// C has no empty array, yet the count must be zero.
void idle(void) {
#pragma omp target
  {
    int unused = 0;
    (void)unused;
  }
}
