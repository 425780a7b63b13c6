#pragma omp requires atomic_default_mem_order(seq_cst)
void work(int *a) {
#pragma omp atomic
  a[0]++;
}
