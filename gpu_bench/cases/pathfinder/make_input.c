/* make_input CELLS SEED: write wall.bin, one cost from 0 to 9 a byte. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  srand48(atol(argv[2]));
  FILE *out = fopen("wall.bin", "wb");
  for (long left = atol(argv[1]); left > 0; left--) putc_unlocked(lrand48() % 10, out);
  return fclose(out);
}
