void work(int *a) {
#pragma omp parallel

  /* Neither blank lines
     nor comments are statements. */

  // The block is.
  { a[0] = 1; }
}
