void work(int twice) {
  // layers: error = twice|private.*shared|more than one
#pragma omp parallel private(twice) shared(twice)
  twice = 1;
}
