/* make_input RECORDS SEED: write storms.db. Places lie on a grid of 1/16 degree, which makes
 * squared distances exact in `float`, so that rounding can't reorder the neighbours. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  srand48(atol(argv[2]));
  FILE *out = fopen("storms.db", "w");
  for (int i = 0, records = atoi(argv[1]); i < records; i++) {
    double latitude = lrand48() % 1024 / 16.0;
    double longitude = lrand48() % 2048 / 16.0;
    fprintf(out, "storm%07d %.4f %.4f\n", i, latitude, longitude);
  }
  return fclose(out);
}
