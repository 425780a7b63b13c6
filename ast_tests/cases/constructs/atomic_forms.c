void work(int *x, int v) {
#pragma omp atomic read
  v = *x;
#pragma omp atomic write
  *x = v;
#pragma omp atomic update seq_cst
  *x += v;
#pragma omp atomic capture
  { v = *x; (*x)++; }
}
