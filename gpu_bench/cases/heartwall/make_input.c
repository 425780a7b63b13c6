/* make_input FRAMES SIZE POINTS SEED: write video.bin, which holds those three counts, the points
 * and the frames. Speckled tissue swells and shrinks about the centre, under fresh noise. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  int frames = atoi(argv[1]), size = atoi(argv[2]), points = atoi(argv[3]), centre = size / 2;
  srand48(atol(argv[4]));
  FILE *out = fopen("video.bin", "wb");
  fwrite((int[]){frames, size, points}, sizeof(int), 3, out);
  for (int point = 0; point < points; point++) {
    double angle = 2 * M_PI * point / points, radius = size * (point % 2 ? 0.2 : 0.26);
    int place[] = {centre + lround(radius * sin(angle)), centre + lround(radius * cos(angle))};
    fwrite(place, sizeof place, 1, out);
  }
  unsigned char *tissue = malloc(size * size);
  for (int pixel = 0; pixel < size * size; pixel++) tissue[pixel] = lrand48() % 224;
  for (int frame = 0; frame < frames; frame++) {
    int swell = 1000 + 8 * abs((frame + 6) % 12 - 6); /* In thousandths. */
    for (int y = 0; y < size; y++)
      for (int x = 0; x < size; x++) {
        int row = centre + (y - centre) * 1000 / swell;
        int column = centre + (x - centre) * 1000 / swell;
        putc_unlocked(tissue[row * size + column] + lrand48() % 32, out);
      }
  }
  return fclose(out);
}
