typedef int number;
#pragma omp declare target(number) // layers: error = number
