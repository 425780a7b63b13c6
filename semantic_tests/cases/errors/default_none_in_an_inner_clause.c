void work(int forgotten) {
#pragma omp parallel default(none)
#pragma omp task firstprivate(forgotten) // layers: error = forgotten
  forgotten++;
}
