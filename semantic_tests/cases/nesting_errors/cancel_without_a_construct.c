void work(void) {
#pragma omp cancel parallel // layers: error = nest|orphan|inside
}
