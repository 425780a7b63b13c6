int before;
#pragma omp barrier // layers: error = function|unexpected|expected
int after;
