void use(int);
void spawn(void) {
  int mine, copied = 1, common = 2;
#pragma omp parallel private(mine) firstprivate(copied)
  {
    mine = 0;
    // layers: facts = firstprivate(mine, copied) shared(common)
#pragma omp task
    use(mine + copied + common);
  }
}
