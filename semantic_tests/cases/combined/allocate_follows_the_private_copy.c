void work(int *p) {
  int scratch, total = 0;
  // layers: facts = for private(scratch) reduction(total)
#pragma omp parallel for private(scratch) reduction(+ : total) allocate(scratch) allocate(total)
  for (int i = 0; i < 8; i++) scratch = p[i], total += scratch;
}
