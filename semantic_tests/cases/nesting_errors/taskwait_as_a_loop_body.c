void work(int n) {
  while (n--)
#pragma omp taskwait // layers: error = block|compound|substatement
}
