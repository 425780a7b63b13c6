// layers: openmp = 5.0
int work(const int *a) {
  int last = -1;
#pragma omp parallel for lastprivate(conditional : last)
  for (int i = 0; i < 8; i++)
    if (a[i]) last = i;
  return last;
}
