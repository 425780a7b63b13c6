void work(void) {
#pragma omp allocate(missing) // layers: error = missing
}
