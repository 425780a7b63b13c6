/* Find the storms nearest to a place. The database is streamed through the device in small
 * windows, so the time goes to thousands of tiny launches. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#define WINDOW 32
#define NAME_LENGTH 16

struct neighbour {
  char name[NAME_LENGTH];
  float distance;
};

static long long microseconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec * 1000000LL + now.tv_usec;
}

/* Keep `nearest` sorted. Of two storms at one distance, the earlier stays ahead. */
static void consider(struct neighbour *nearest, int k, const char *name, float distance) {
  if (distance >= nearest[k - 1].distance) return;
  int place = k - 1;
  for (; place > 0 && nearest[place - 1].distance > distance; place--)
    nearest[place] = nearest[place - 1];
  strcpy(nearest[place].name, name);
  nearest[place].distance = distance;
}

int main(int argc, char **argv) {
  long long time0 = microseconds();
  FILE *database = argc == 5 ? fopen(argv[1], "r") : NULL;
  if (!database || atoi(argv[2]) < 1) {
    fprintf(stderr, "usage: nn DATABASE K LATITUDE LONGITUDE\n");
    return 2;
  }
  int k = atoi(argv[2]);
  float target_latitude = atof(argv[3]), target_longitude = atof(argv[4]);
  struct neighbour *nearest = calloc(k, sizeof *nearest);
  for (int i = 0; i < k; i++) nearest[i].distance = INFINITY;

  char names[WINDOW][NAME_LENGTH];
  float *places = malloc(2 * WINDOW * sizeof *places);
  float *distances = malloc(WINDOW * sizeof *distances);
  double total = 0;
  int records = 0, count;
  do {
    for (count = 0; count < WINDOW; count++) {
      float *place = places + 2 * count;
      if (fscanf(database, "%15s %f %f", names[count], place, place + 1) != 3) break;
    }
    if (count == 0) break;
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) \
    map(to : places[0 : 2 * count]) map(from : distances[0 : count])
    for (int i = 0; i < count; i++) {
      float north = places[2 * i] - target_latitude;
      float east = places[2 * i + 1] - target_longitude;
      distances[i] = sqrtf(north * north + east * east);
    }
    for (int i = 0; i < count; i++) {
      consider(nearest, k, names[i], distances[i]);
      total += distances[i];
    }
    records += count;
  } while (count == WINDOW);
  fclose(database);

  fprintf(stderr, "The %d nearest of %d storms:\n", k, records);
  for (int i = 0; i < k; i++)
    fprintf(stderr, "%s --> %.6f\n", nearest[i].name, nearest[i].distance);
  fprintf(stderr, "mean distance: %.6f\n", total / records);
  printf("total time: %.6f s\n", (microseconds() - time0) * 1e-6);
  free(nearest);
  free(places);
  free(distances);
  return 0;
}
