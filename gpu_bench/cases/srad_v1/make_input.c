/* make_input WIDTH HEIGHT SEED: write image.pgm, a bright ring under speckle. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  int width = atoi(argv[1]), height = atoi(argv[2]);
  srand48(atol(argv[3]));
  FILE *out = fopen("image.pgm", "wb");
  fprintf(out, "P5\n%d %d\n255\n", width, height);
  for (int y = -height / 2; y < height - height / 2; y++)
    for (int x = -width / 2; x < width - width / 2; x++) {
      int square = 16 * (x * x + y * y);
      int in_ring = square > height * height && square < 3 * height * height;
      putc((in_ring ? 170 : 70) * (0.5 + drand48()), out);
    }
  return fclose(out);
}
