#pragma omp declare variant(missing) match(construct = {parallel}) // layers: error = missing
void base(void);
