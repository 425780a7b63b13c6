void work(void) {
#pragma omp error severity(fatal) message("not ported") // layers: error = not ported
}
