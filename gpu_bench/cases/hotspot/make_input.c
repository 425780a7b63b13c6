/* make_input CELLS SEED: write temperature.bin and power.bin. One cell in twenty runs hot. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  srand48(atol(argv[2]));
  FILE *temperatures = fopen("temperature.bin", "wb"), *powers = fopen("power.bin", "wb");
  for (int cell = 0, cells = atoi(argv[1]); cell < cells; cell++) {
    float temperature = 90 + 20 * drand48();
    float power = drand48() < 0.05 ? 2 : 0.02f;
    fwrite(&temperature, sizeof temperature, 1, temperatures);
    fwrite(&power, sizeof power, 1, powers);
  }
  return fclose(temperatures) || fclose(powers);
}
