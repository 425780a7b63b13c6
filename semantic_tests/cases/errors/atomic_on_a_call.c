void update(void);
void work(void) {
  // layers: error = atomic
#pragma omp atomic
  update();
}
