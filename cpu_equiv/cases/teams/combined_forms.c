// Every combined loop form runs each iteration once.
#include <stdio.h>

int main(void) {
  int hits[20] = {0}, sum = 0, wrong = 0;
#pragma omp target parallel for num_threads(3)
  for (int i = 0; i < 20; i++) hits[i] += 1;
#pragma omp target parallel for simd
  for (int i = 0; i < 20; i++) hits[i] += 2;
#pragma omp target simd reduction(+ : sum) map(tofrom : sum)
  for (int i = 0; i < 20; i++) hits[i] += 4, sum += i;
#pragma omp target teams distribute simd num_teams(3)
  for (int i = 0; i < 20; i++) hits[i] += 8;
#pragma omp target teams loop num_teams(2) reduction(+ : sum) map(tofrom : sum)
  for (int i = 0; i < 20; i++) hits[i] += 16, sum += i;
#pragma omp target parallel loop num_threads(3)
  for (int i = 0; i < 20; i++) hits[i] += 32;
#pragma omp target teams num_teams(2)
#pragma omp distribute parallel for num_threads(3)
  for (int i = 0; i < 20; i++) hits[i] += 64;
#pragma omp target
  {
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 20; i++) hits[i] += 128;
  }
  for (int i = 0; i < 20; i++) wrong += hits[i] != 255;
  printf("first=%d wrong=%d sum=%d\n", hits[0], wrong, sum);
  return 0;
}
