extern int seed;
#pragma omp threadprivate(seed)
