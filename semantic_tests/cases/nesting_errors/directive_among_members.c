struct pair {
#pragma omp barrier // layers: error = directive|expected|compound
  int a, b;
};
