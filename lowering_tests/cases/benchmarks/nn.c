// Nearest neighbours: the timer starts in main's first declaration, and each window is a launch.
// layers: kernels = 1
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WINDOW 10

typedef struct position {
  float latitude, longitude;
} Position;

int main(void) {
  long long started = clock();
  float latitude = 30, longitude = 90, nearest = 1e9f;
  float *distances = malloc(WINDOW * sizeof(float));
  for (int left = 34; left > 0; left -= WINDOW) {
    int count = left < WINDOW ? left : WINDOW;
    Position *places = malloc(count * sizeof(Position));
    for (int i = 0; i < count; i++) places[i] = (Position){left + i, 3 * left - i};
#pragma omp target teams distribute parallel for map(to : places[0 : count]) \
    map(from : distances[0 : WINDOW]) num_teams(256) num_threads(1024)
    for (int i = 0; i < count; i++) {
      float north = places[i].latitude - latitude, east = places[i].longitude - longitude;
      distances[i] = north * north + east * east;
    }
    for (int i = 0; i < count; i++)
      if (distances[i] < nearest) nearest = distances[i];
    free(places);
  }
  printf("%g\n", nearest);
  fprintf(stderr, "total time: %lld ticks\n", clock() - started);
  return 0;
}
