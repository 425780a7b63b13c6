struct Column {
  double *data;
  void scale(int n, double factor);
};
void Column::scale(int n, double factor) {
  // layers: facts = firstprivate(n, factor)
#pragma omp target map(tofrom : data[0 : n])
  for (int i = 0; i < n; i++) data[i] *= factor;
}
