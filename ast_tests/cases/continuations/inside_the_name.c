void work(int *a) {
#pragma omp para\
llel \
  for
  for (int i = 0; i < 8; i++) a[i] = 0;
}
