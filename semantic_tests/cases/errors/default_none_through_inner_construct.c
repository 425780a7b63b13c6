void work(int forgotten) {
  // layers: error = forgotten
#pragma omp parallel default(none)
#pragma omp single
  forgotten++;
}
