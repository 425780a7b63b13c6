void work(int scale) {
#pragma omp declare reduction(merge : int : omp_out += scale * omp_in) // layers: error = omp_out|omp_in
}
