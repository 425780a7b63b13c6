#pragma omp threadprivate(missing) // layers: error = missing
