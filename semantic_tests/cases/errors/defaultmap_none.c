// layers: openmp = 5.0
void work(int forgotten) {
#pragma omp target defaultmap(none)
  forgotten++; // layers: error = forgotten
}
