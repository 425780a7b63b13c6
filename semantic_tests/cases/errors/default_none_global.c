int forgotten;
void work(void) {
#pragma omp parallel default(none)
  forgotten = 1; // layers: error = forgotten
}
