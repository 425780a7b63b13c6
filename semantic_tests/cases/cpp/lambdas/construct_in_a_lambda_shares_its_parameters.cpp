void run(int *cells) {
  auto fill = [](int *first, int count) {
    int value = 7;
    // layers: facts = shared(first, value)
#pragma omp parallel for
    for (int i = 0; i < count; i++) first[i] = value;
  };
  fill(cells, 8);
}
