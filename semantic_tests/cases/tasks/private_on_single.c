void use(int);
void spawn(void) {
  int cursor;
#pragma omp parallel
#pragma omp single private(cursor)
  {
    cursor = 3;
    // layers: facts = firstprivate(cursor)
#pragma omp task
    use(cursor);
  }
}
