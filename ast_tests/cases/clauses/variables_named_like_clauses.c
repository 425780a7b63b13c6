void work(int nowait, int shared) {
#pragma omp parallel firstprivate(nowait) shared(shared) num_threads(nowait)
  shared = nowait;
}
