/* The cheapest path down a wall, where each step goes straight or one column aside. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define LISTED_COLUMNS 200

static unsigned long long cycles(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return clock();
#endif
}

/* Leave in `cost` the cheapest way to each column of the last row. */
static void descend(int rows, int columns, const unsigned char *wall, int *cost) {
  int *other = malloc(columns * sizeof *other);
  /* The two rows swap at each step, and the last step must write `cost`. */
  int *above = rows % 2 ? cost : other, *below = rows % 2 ? other : cost;
  for (int c = 0; c < columns; c++) above[c] = wall[c];
#pragma omp target data map(to : wall[0 : rows * columns], other[0 : columns]) \
    map(tofrom : cost[0 : columns])
  for (int row = 1; row < rows; row++) {
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
    for (int c = 0; c < columns; c++) {
      int cheapest = above[c];
      if (c > 0) cheapest = MIN(cheapest, above[c - 1]);
      if (c < columns - 1) cheapest = MIN(cheapest, above[c + 1]);
      below[c] = wall[row * columns + c] + cheapest;
    }
    int *written = below;
    below = above;
    above = written;
  }
  free(other);
}

int main(int argc, char **argv) {
  FILE *file = argc == 4 ? fopen(argv[3], "rb") : NULL;
  if (!file) {
    fprintf(stderr, "usage: pathfinder ROWS COLUMNS WALL\n");
    return 2;
  }
  int rows = atoi(argv[1]), columns = atoi(argv[2]);
  unsigned char *wall = malloc(rows * columns);
  int *cost = calloc(columns, sizeof *cost);
  if (fread(wall, columns, rows, file) != (size_t)rows) {
    fprintf(stderr, "the wall is cut short\n");
    return 1;
  }
  fclose(file);

  unsigned long long start = cycles();
  descend(rows, columns, wall, cost);
  printf("timer: %llu\n", cycles() - start);

  int cheapest = cost[0];
  long long checksum = 0;
  for (int c = 0; c < columns; c++) {
    cheapest = MIN(cheapest, cost[c]);
    checksum += (long long)(c + 1) * cost[c];
  }
  printf("cheapest path: %d\nchecksum: %lld\n", cheapest, checksum);
  for (int c = 0; c < columns; c += columns / LISTED_COLUMNS + 1) printf("%d: %d\n", c, cost[c]);
  free(wall);
  free(cost);
  return 0;
}
