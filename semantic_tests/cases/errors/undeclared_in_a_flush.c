void work(void) {
#pragma omp flush(missing) // layers: error = missing
}
