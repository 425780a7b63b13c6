/* Speckle-reducing anisotropic diffusion of a random matrix. The host measures the speckle in one
 * corner before each iteration. Build with -DOUTPUT to see the result. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Values from 1 to e, by a hash of the index, so that they are the same everywhere. */
static void fill_randomly(float *J, int cells, unsigned seed) {
  float levels[1024];
  for (int level = 0; level < 1024; level++) levels[level] = expf(level / 1024.0f);
  for (int k = 0; k < cells; k++) {
    unsigned bits = (k + seed) * 2654435761u;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    J[k] = levels[bits >> 22];
  }
}

static float measure_speckle(const float *J, int cols, int corner) {
  double sum = 0, squares = 0;
  for (int i = 0; i < corner; i++)
    for (int j = 0; j < corner; j++) {
      sum += J[i * cols + j];
      squares += (double)J[i * cols + j] * J[i * cols + j];
    }
  return squares * corner * corner / (sum * sum) - 1;
}

int main(int argc, char **argv) {
  if (argc != 7) {
    fprintf(stderr, "usage: srad ROWS COLUMNS CORNER LAMBDA ITERATIONS SEED\n");
    return 2;
  }
  int rows = atoi(argv[1]), cols = atoi(argv[2]), corner = atoi(argv[3]), cells = rows * cols;
  float lambda = atof(argv[4]);
  int iterations = atoi(argv[5]);

  float *J = malloc(cells * sizeof(float)), *c = malloc(cells * sizeof(float));
  float *dN = malloc(cells * sizeof(float)), *dS = malloc(cells * sizeof(float));
  float *dW = malloc(cells * sizeof(float)), *dE = malloc(cells * sizeof(float));
  int *iN = malloc(rows * sizeof(int)), *iS = malloc(rows * sizeof(int));
  int *jW = malloc(cols * sizeof(int)), *jE = malloc(cols * sizeof(int));
  for (int i = 0; i < rows; i++) {
    iN[i] = i > 0 ? i - 1 : i;
    iS[i] = i < rows - 1 ? i + 1 : i;
  }
  for (int j = 0; j < cols; j++) {
    jW[j] = j > 0 ? j - 1 : j;
    jE[j] = j < cols - 1 ? j + 1 : j;
  }
  fill_randomly(J, cells, atoi(argv[6]));

#pragma omp target data map(tofrom : J[0 : cells]) \
    map(to : iN[0 : rows], iS[0 : rows], jW[0 : cols], jE[0 : cols]) \
    map(alloc : c[0 : cells], dN[0 : cells], dS[0 : cells], dW[0 : cells], dE[0 : cells])
  {
    for (int iteration = 0; iteration < iterations; iteration++) {
#pragma omp target update from(J[0 : corner * cols])
      float q0sqr = measure_speckle(J, cols, corner);

#pragma omp target teams distribute parallel for collapse(2) num_teams(256) num_threads(1024)
      for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
          int k = i * cols + j;
          float Jc = J[k];
          dN[k] = J[iN[i] * cols + j] - Jc;
          dS[k] = J[iS[i] * cols + j] - Jc;
          dW[k] = J[i * cols + jW[j]] - Jc;
          dE[k] = J[i * cols + jE[j]] - Jc;
          float G2 = (dN[k] * dN[k] + dS[k] * dS[k] + dW[k] * dW[k] + dE[k] * dE[k]) / (Jc * Jc);
          float L = (dN[k] + dS[k] + dW[k] + dE[k]) / Jc;
          float qsqr = (0.5f * G2 - L * L / 16) / ((1 + L / 4) * (1 + L / 4));
          c[k] = fminf(fmaxf(1 / (1 + (qsqr - q0sqr) / (q0sqr * (1 + q0sqr))), 0), 1);
        }

#pragma omp target teams distribute parallel for collapse(2) num_teams(256) num_threads(1024)
      for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
          int k = i * cols + j;
          float D = c[k] * dN[k] + c[iS[i] * cols + j] * dS[k] + c[k] * dW[k] +
                    c[i * cols + jE[j]] * dE[k];
          J[k] += 0.25f * lambda * D;
        }
    }
  } // The data region ends here.

#ifdef OUTPUT
  for (int i = 0; i < rows; i++) {
    double squares = 0;
    for (int j = 0; j < cols; j++) squares += (double)J[i * cols + j] * J[i * cols + j];
    printf("%d: %.6f %.6f\n", i, squares / cols, J[i * cols + i % cols]);
  }
#endif
  printf("Computation done\n");
  void *arrays[] = {J, c, dN, dS, dW, dE, iN, iS, jW, jE};
  for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
  return 0;
}
