void work(int n) {
#pragma omp parallel shared(n)
#pragma omp single copyprivate(n) // layers: error = private
  n = 1;
}
