struct Money { long cents; };
long total(Money sum) {
#pragma omp parallel reduction(+ : sum) // layers: error = reduction|invalid operands
  sum.cents++;
  return sum.cents;
}
