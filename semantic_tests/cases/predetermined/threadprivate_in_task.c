int depth;
#pragma omp threadprivate(depth)
void descend(int by) {
  // layers: facts = threadprivate(depth) firstprivate(by)
#pragma omp task
  depth += by;
}
