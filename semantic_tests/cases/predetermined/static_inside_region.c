// A static is shared wherever it is declared, and an automatic variable beside it is private.
void tally(void) {
#pragma omp parallel
  {
    static int total;
    int mine = 1;
    // layers: facts = shared(total) firstprivate(mine)
#pragma omp task
    total += mine;
  }
}
