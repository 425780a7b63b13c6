#pragma omp declare reduction(merge : int : omp_out += omp_priv) // layers: error = omp_priv
