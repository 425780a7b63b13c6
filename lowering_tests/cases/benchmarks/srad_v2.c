// Speckle diffusion whose host code reads the image between launches.
// layers: kernels = 2
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 8, cells = side * side;
  float *image = malloc(cells * sizeof(float)), *flow = malloc(cells * sizeof(float));
  for (int k = 0; k < cells; k++) image[k] = 1 + k % 3;
#pragma omp target data map(tofrom : image[0 : cells]) map(alloc : flow[0 : cells])
  {
    for (int round = 0; round < 3; round++) {
      float mean = 0;
#pragma omp target update from(image[0 : side])
      for (int k = 0; k < side; k++) mean += image[k] / side;
#pragma omp target teams distribute parallel for firstprivate(mean) num_teams(256) num_threads(1024)
      for (int k = 0; k < cells; k++) flow[k] = (mean - image[k]) / 4;
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
      for (int k = 0; k < cells; k++) {
        image[k] += flow[k];
#ifdef OUTPUT
        // printf("%.5f ", image[k]);
#endif
      }
    }
  } // end of the data region
#ifdef OUTPUT
  for (int k = 0; k < cells; k++) printf("%.5f ", image[k]);
#endif
  printf("%.4f\n", image[cells - 1]);
  return 0;
}
