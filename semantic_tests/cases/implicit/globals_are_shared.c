int visible;
static int hidden;
extern int elsewhere;
void touch(void) {
  // layers: facts = shared(visible, hidden, elsewhere)
#pragma omp parallel
  visible = hidden + elsewhere;
}
