// A mapped member pointer is attached to its section, and is a host pointer again afterwards.
#include <stdio.h>

struct vector { int length; double *data; };

int main(void) {
  double storage[4] = {1, 2, 3, 4};
  struct vector vector = {4, storage};
#pragma omp target map(tofrom : vector, vector.data[0 : vector.length])
  for (int i = 0; i < vector.length; i++) vector.data[i] *= 10;
  printf("%g %g restored=%d\n", storage[0], storage[3], vector.data == storage);
#pragma omp target enter data map(to : vector, vector.data[0 : 4])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4; i++) vector.data[i] += vector.length + i;
#pragma omp target exit data map(from : vector.data[0 : 4])
#pragma omp target exit data map(release : vector)
  printf("%g %g\n", storage[0], storage[3]);
  return 0;
}
