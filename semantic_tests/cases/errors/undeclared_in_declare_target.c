#pragma omp declare target(missing) // layers: error = missing
