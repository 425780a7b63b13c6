struct pair { int a, b; } shared_pair, copy;
void work(void) {
#pragma omp atomic read
  copy = shared_pair; // layers: error = atomic
}
