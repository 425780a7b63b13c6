// A template's parameters may give a clause its constant.
#include <omp.h>
#include <stdio.h>

template <int Threads, int Chunk> long weigh() {
  long sum = 0;
#pragma omp parallel for num_threads(Threads) schedule(static, Chunk) collapse(2) reduction(+ : sum)
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 3; j++) sum += (3 * i + j) * omp_get_thread_num();
  return sum;
}

int main() { printf("%ld %ld %ld\n", weigh<2, 3>(), weigh<2, 1>(), weigh<3, 2>()); }
