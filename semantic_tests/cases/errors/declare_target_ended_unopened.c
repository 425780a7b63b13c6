int count;
#pragma omp end declare target // layers: error = declare target
