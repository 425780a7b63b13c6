template <class T> void scale(T *cells, T factor) {
#pragma omp parallel for firstprivate(factor)
  for (int i = 0; i < 8; i++) cells[i] *= factor;
}
void run(int *whole, double *real) {
  scale(whole, 2);
  scale(real, 0.5);
}
