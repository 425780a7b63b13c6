void work(void) {
  _Pragma("omp parallel") } // layers: error = statement|expected
