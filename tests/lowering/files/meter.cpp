namespace lab {
struct Meter {
  int n;
  double *samples;
  double read(int chunk);
  void send(float (&gains)[4]) {
#pragma omp target map(to : samples[1 : n])
    gains[0] = samples[1];
  }
};

double Meter::read(int chunk) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, chunk) if (chunk > 2)
  for (int i = 0; i < 8; i++) sum += i;
  return sum;
}
}
