// Threads work on copies, and only the results and the last value reach the originals.
long total(const int *cells, int n) {
  long sum = 0;
  int scratch, last = 0, parity = 0;
#pragma omp parallel for private(scratch) lastprivate(last) reduction(+ : sum) reduction(^ : parity)
  for (int i = 0; i < n; i++) {
    scratch = 2 * cells[i];
    sum += scratch;
    parity ^= cells[i];
    last = scratch;
  }
  return sum + last + parity;
}
