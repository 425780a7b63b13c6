void bump(int y) {
#pragma omp parallel
  y++;
  // layers: error = unexpected shared
#pragma omp target nowait \
    shared(y)
  y++;
}
