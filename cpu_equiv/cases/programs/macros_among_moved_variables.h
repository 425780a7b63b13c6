#pragma once
#define FROM_HEADER(x) ((x) * shift)

static int twice_in_header(int value) {
  int sum = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 2; i++) sum += value;
#endif
  return sum;
}
