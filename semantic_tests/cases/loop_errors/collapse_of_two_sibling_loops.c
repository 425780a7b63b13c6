void work(void) {
#pragma omp for collapse(2) // layers: error = loop|collapse|nest
  for (int i = 0; i < 8; i++) {
    for (int j = 0; j < 8; j++) {}
    for (int k = 0; k < 8; k++) {}
  }
}
