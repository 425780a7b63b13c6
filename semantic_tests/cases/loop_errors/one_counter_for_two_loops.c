void work(int i) {
#pragma omp for collapse(2)
  for (i = 0; i < 8; i++)
    for (i = 0; i < 8; i++) {} // layers: error = two loops|same loop|reused
}
