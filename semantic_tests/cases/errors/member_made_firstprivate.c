struct pair { int a, b; };

void work(struct pair both) {
#pragma omp parallel firstprivate(both.a) // layers: error = variable|expected
  {}
}
