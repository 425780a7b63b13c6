// A metadirective becomes the directive of its first matching clause, or else its default.
#include <omp.h>
#include <stdio.h>

enum { LARGE = 1 };

int main(void) {
  int sizes[3] = {0};
#pragma omp metadirective when(user = {condition(LARGE)} : parallel num_threads(3)) default(parallel num_threads(2))
  if (omp_get_thread_num() == 0) sizes[0] = omp_get_num_threads();
#pragma omp metadirective when(device = {kind(gpu)} : parallel num_threads(3)) default(parallel num_threads(2))
  if (omp_get_thread_num() == 0) sizes[1] = omp_get_num_threads();
#pragma omp metadirective when(device = {kind(host)} : parallel num_threads(4)) default(parallel num_threads(2))
  if (omp_get_thread_num() == 0) sizes[2] = omp_get_num_threads();
  printf("%d %d %d\n", sizes[0], sizes[1], sizes[2]);
  return 0;
}
