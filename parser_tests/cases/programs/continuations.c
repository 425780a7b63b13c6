// A directive may span lines, and hold comments and odd spacing.
void scale(double *values, int n, double factor) {
  double scaled;
#  pragma   omp parallel for \
      private(scaled) /* one for each thread */ \
      firstprivate(factor, \
                   n) \
      schedule(static, 16) // nowait
  for (int i = 0; i < n; i++) {
    scaled = values[i] * factor;
    values[i] = scaled;
  }
}
