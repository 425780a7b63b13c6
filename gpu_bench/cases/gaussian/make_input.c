/* make_input N SEED: write system.bin, which holds N, the matrix and the right-hand side.
 * The diagonal dominates, so elimination needs no pivoting. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int n = atoi(argv[1]);
  srand48(atol(argv[2]));
  FILE *out = fopen("system.bin", "wb");
  fwrite(&n, sizeof n, 1, out);
  for (int row = 0; row <= n; row++)
    for (int column = 0; column < n; column++) {
      float value = row == n ? n * (1 + drand48()) : drand48() + (row == column ? n : 0);
      fwrite(&value, sizeof value, 1, out);
    }
  return fclose(out);
}
