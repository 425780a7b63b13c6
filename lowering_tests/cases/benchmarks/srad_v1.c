// Speckle diffusion with commented-out directives, which must keep their order and their places.
// layers: kernels = 2
#include <stdio.h>
#include <stdlib.h>

typedef float real;

int main(void) {
  long rows = 6, columns = 4, cells = rows * columns;
  real lambda = 0.5f;
  real *image = malloc(cells * sizeof(real)), *change = malloc(cells * sizeof(real));
  int *north = malloc(rows * sizeof(int));
  // Neighbouring rows.
  // #pragma omp parallel
  for (long r = 0; r < rows; r++) north[r] = r ? r - 1 : 0;
  // Scale the image down.
  // #pragma omp parallel
  for (long k = 0; k < cells; k++) image[k] = 1 + k % 5;
  /* #pragma omp parallel for */
#pragma omp target data map(tofrom : image[0 : cells]) map(to : north[0 : rows], change[0 : cells])
  {
    for (int round = 0; round < 2; round++) {
      real speckle = 1.0f / (round + 2); // The statistics of the region of interest.

      // Directional derivatives.
#pragma omp target teams distribute parallel for shared(image, change, north) num_teams(256) num_threads(1024)
      for (long c = 0; c < columns; c++)
        for (long r = 0; r < rows; r++)
          change[r + rows * c] = speckle * (image[north[r] + rows * c] - image[r + rows * c]);

      // Divergence, and the update.
#pragma omp target teams distribute parallel for shared(image, change, lambda) num_teams(256) num_threads(1024)
      for (long k = 0; k < cells; k++) image[k] += lambda * change[k];
    }
  }
  // Scale the image up.
  // #pragma omp parallel
  printf("%.4f\n", image[cells - 1]);
  return 0;
}
// The end of the file.
