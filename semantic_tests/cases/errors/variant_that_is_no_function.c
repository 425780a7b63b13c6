int fast;
#pragma omp declare variant(fast) match(construct = {parallel}) // layers: error = function
int slow(void);
