void work(int *forgotten, int n) {
#pragma omp target defaultmap(none : pointer)
  forgotten[0] = n; // layers: error = forgotten
}
