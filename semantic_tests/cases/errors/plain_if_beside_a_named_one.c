void work(int n) {
#pragma omp target parallel if(n) if(parallel : n) // layers: error = name|modifier
  {}
}
