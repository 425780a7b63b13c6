void use(int);
void spawn(void) {
#pragma omp parallel
  {
    int ticket = 7;
    // layers: facts = firstprivate(ticket)
#pragma omp task
    use(ticket);
  }
}
