// The inner declarations, with their other types, are the ones that count.
double values[100];
long n = 100;

void inner(void) {
  short values[6] = {0};
  {
    char n = 6;
#pragma omp target map(tofrom : values[0 : n])
    values[n - 1] = 1;
  }
}
