void work(int value) {
#pragma omp single private(value) copyprivate(value) // layers: error = copyprivate|more than once|private
  value = 1;
}
