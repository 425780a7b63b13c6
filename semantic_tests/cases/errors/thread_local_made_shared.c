_Thread_local int own;

void work(void) {
#pragma omp parallel shared(own) // layers: error = thread
  {}
}
