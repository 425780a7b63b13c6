// A private copy is as aligned as its original, or comes from the allocator that a clause names.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
  _Alignas(64) char buffer[3] = {1, 2, 3};
  int counter __attribute__((aligned(128))) = 4, pooled = 10, list[2] = {20, 30}, misaligned = 0, sum = 0;
#pragma omp parallel num_threads(3) private(buffer, counter) firstprivate(pooled, list) \
    allocate(omp_default_mem_alloc : pooled, list) reduction(+ : misaligned, sum)
  {
    volatile uintptr_t first = (uintptr_t)buffer, second = (uintptr_t)&counter;
    misaligned += first % 64 + second % 128;
    buffer[2] = 3, counter = 4, pooled += omp_get_thread_num(), list[1]++;
#pragma omp barrier
    sum += buffer[2] + counter + pooled + list[1];
  }
  printf("misaligned=%d sum=%d originals=%d %d\n", misaligned, sum, pooled, list[1]);
  return 0;
}
