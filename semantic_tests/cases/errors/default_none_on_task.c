void work(int forgotten) {
#pragma omp task default(none)
  forgotten++; // layers: error = forgotten
}
