// A mapped reference stands for the storage that it refers to.
#include <stdio.h>

static void scale(int &total, int (&cells)[4], int *&window) {
#pragma omp target map(tofrom : total, cells) map(to : window[1 : 2])
  for (int i = 0; i < 4; i++) total += cells[i] *= window[1 + i % 2];
}

int main() {
  int total = 1, cells[4] = {1, 2, 3, 4}, factors[3] = {0, 10, 100}, *window = factors;
  scale(total, cells, window);
  printf("%d %d %d\n", total, cells[0], cells[3]);
}
