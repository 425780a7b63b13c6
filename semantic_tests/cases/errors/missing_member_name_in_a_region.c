struct pair { int low; } pair;
void work(void) {
#pragma omp parallel
  pair.; // layers: error = identifier|reference at ';'
}
