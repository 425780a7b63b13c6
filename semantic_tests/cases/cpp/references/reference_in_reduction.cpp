void accumulate(double &sum, const double (&terms)[6]) {
  // layers: facts = reduction(sum) shared(terms)
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 6; i++) sum += terms[i];
}
