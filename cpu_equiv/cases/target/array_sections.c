// A section keeps its offset on the device, and exactly its elements are copied.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int array[8] = {0, 1, 2, 3, 4, 5, 6, 7}, start = 2, length = 3;
  double *heap = malloc(8 * sizeof *heap);
  for (int i = 0; i < 8; i++) heap[i] = 10 * i;
#pragma omp target map(tofrom : array[start : length]) map(to : heap[start + 1 : length])
  for (int i = start; i < start + length; i++) array[i] += heap[i + 1];
#pragma omp target map(from : heap[ : 2]) map(tofrom : array[6 : ])
  heap[0] = -array[6], heap[1] = -array[7]++;
#pragma omp target data map(tofrom : heap[4 : 2])
  {
    heap[3] = 333, heap[6] = 666;
#pragma omp target map(tofrom : heap[4 : 2], array[0])
    heap[4]++, heap[5]++, array[0] = 9;
  }
  for (int i = 0; i < 8; i++) printf("%d/%g%c", array[i], heap[i], i < 7 ? ' ' : '\n');
  free(heap);
  return 0;
}
