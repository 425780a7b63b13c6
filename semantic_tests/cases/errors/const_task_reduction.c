void work(const int fixed) {
#pragma omp taskgroup task_reduction(+ : fixed) // layers: error = const|fixed
  {}
}
