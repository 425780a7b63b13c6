void run(int *cells) {
  auto clear = [cells](int count) {
#pragma omp parallel for ordered
    for (int i = 0; i < count; i++) {
#pragma omp ordered
      cells[i] = 0;
    }
  };
  clear(4);
}
