void clear(char *begin, char *end) {
  char *p;
  // layers: facts = for private(p)
#pragma omp parallel for
  for (p = begin; p < end; p++) *p = 0;
}
