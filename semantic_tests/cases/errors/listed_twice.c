void work(int sum) {
#pragma omp parallel reduction(+ : sum, sum) // layers: error = twice|once
  sum++;
}
