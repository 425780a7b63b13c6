#pragma omp declare reduction(merge : int : omp_out += omp_in) initializer(omp_priv = omp_in) // layers: error = omp_in
