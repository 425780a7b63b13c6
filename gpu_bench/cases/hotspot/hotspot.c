/* The temperature of a chip over time, from its power map. Build with -DOUTPUT to see it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define AMBIENT 80.0f
#define STEP_OVER_CAPACITY 0.5f
#define CONDUCTANCE_X 0.20f
#define CONDUCTANCE_Y 0.15f
#define CONDUCTANCE_Z 0.002f

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

static float *read_grid(const char *name, int cells) {
  FILE *file = fopen(name, "rb");
  float *grid = malloc(cells * sizeof *grid);
  if (!file || fread(grid, sizeof *grid, cells, file) != (size_t)cells) {
    fprintf(stderr, "can't read %d cells from %s\n", cells, name);
    exit(1);
  }
  fclose(file);
  return grid;
}

static void simulate(int rows, int columns, int steps, const float *power, float *temperature) {
  int cells = rows * columns;
  float *next = malloc(cells * sizeof *next);
#pragma omp target data map(tofrom : temperature[0 : cells]) map(to : power[0 : cells]) \
    map(alloc : next[0 : cells])
  for (int step = 0; step < steps; step++) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(256) num_threads(1024)
    for (int r = 0; r < rows; r++)
      for (int c = 0; c < columns; c++) {
        int cell = r * columns + c;
        float here = temperature[cell];
        /* No heat crosses the chip's edge. */
        float north = r > 0 ? temperature[cell - columns] : here;
        float south = r < rows - 1 ? temperature[cell + columns] : here;
        float west = c > 0 ? temperature[cell - 1] : here;
        float east = c < columns - 1 ? temperature[cell + 1] : here;
        float flow = power[cell] + (north + south - 2 * here) * CONDUCTANCE_Y +
                     (west + east - 2 * here) * CONDUCTANCE_X + (AMBIENT - here) * CONDUCTANCE_Z;
        next[cell] = here + STEP_OVER_CAPACITY * flow;
      }

#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
    for (int cell = 0; cell < cells; cell++) temperature[cell] = next[cell];
  }
  free(next);
}

int main(int argc, char **argv) {
  if (argc != 6) {
    fprintf(stderr, "usage: hotspot ROWS COLUMNS STEPS TEMPERATURE POWER\n");
    return 2;
  }
  int rows = atoi(argv[1]), columns = atoi(argv[2]), steps = atoi(argv[3]);
  float *temperature = read_grid(argv[4], rows * columns);
  float *power = read_grid(argv[5], rows * columns);

  double start = milliseconds();
  simulate(rows, columns, steps, power, temperature);
  printf("Simulation took %.3f ms\n", milliseconds() - start);

#ifdef OUTPUT
  for (int r = 0; r < rows; r++) {
    double sum = 0;
    for (int c = 0; c < columns; c++) sum += temperature[r * columns + c];
    printf("row %d: mean %.4f, diagonal %.4f\n", r, sum / columns,
           temperature[r * columns + r % columns]);
  }
#endif
  free(temperature);
  free(power);
  return 0;
}
