// layers: error = function|unexpected|expected
#pragma omp parallel
int count;
