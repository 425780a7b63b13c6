/* Track points on a heart wall through an ultrasound video. In each frame, every point moves to
 * where the picture differs least from the template that was cut around it in the first. */
#include <stdio.h>
#include <stdlib.h>

#define HALF 12 /* A template reaches this far from its point. */
#define SIDE (2 * HALF + 1)

struct video {
  int frames, size, points;
};

static void read_exactly(void *into, size_t bytes, FILE *file) {
  if (fread(into, 1, bytes, file) != bytes) {
    fprintf(stderr, "the video is cut short\n");
    exit(1);
  }
}

/* Score each shift of up to `reach` pixels by its sum of squared differences. */
static void score_shifts(const unsigned char *frame, int size, const unsigned char *templates,
                         const int *places, int points, int reach, int *scores) {
  int span = 2 * reach + 1;
#pragma omp target teams distribute parallel for collapse(3) \
    map(to : frame[0 : size * size], places[0 : 2 * points]) \
    map(from : scores[0 : points * span * span])
  for (int point = 0; point < points; point++)
    for (int down = 0; down < span; down++)
      for (int across = 0; across < span; across++) {
        int top = places[2 * point] + down - reach - HALF;
        int left = places[2 * point + 1] + across - reach - HALF;
        int sum = 0;
        for (int y = 0; y < SIDE; y++)
          for (int x = 0; x < SIDE; x++) {
            int difference =
                frame[(top + y) * size + left + x] - templates[(point * SIDE + y) * SIDE + x];
            sum += difference * difference;
          }
        scores[(point * span + down) * span + across] = sum;
      }
}

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

static void move_points(int *places, const int *scores, struct video video, int reach, FILE *log) {
  int span = 2 * reach + 1, margin = reach + HALF;
  for (int point = 0; point < video.points; point++) {
    const int *own = scores + point * span * span;
    int best = 0, *place = places + 2 * point;
    long long total = 0;
    for (int shift = 0; shift < span * span; shift++) {
      if (own[shift] < own[best]) best = shift;
      total += own[shift];
    }
    place[0] = clamp(place[0] + best / span - reach, margin, video.size - margin - 1);
    place[1] = clamp(place[1] + best % span - reach, margin, video.size - margin - 1);
    fprintf(log, "point %d at %d %d, score %d of %lld\n", point, place[0], place[1], own[best],
            total);
  }
}

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (!file) {
    fprintf(stderr, "usage: heartwall VIDEO REACH\n");
    return 2;
  }
  struct video video;
  read_exactly(&video, sizeof video, file);
  int reach = atoi(argv[2]), size = video.size, points = video.points;
  int *places = malloc(2 * points * sizeof *places);
  int *scores = malloc(points * (2 * reach + 1) * (2 * reach + 1) * sizeof *scores);
  unsigned char *frame = malloc(size * size), *templates = malloc(points * SIDE * SIDE);
  read_exactly(places, 2 * points * sizeof *places, file);

  read_exactly(frame, size * size, file);
  for (int point = 0; point < points; point++)
    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x < SIDE; x++)
        templates[(point * SIDE + y) * SIDE + x] =
            frame[(places[2 * point] + y - HALF) * size + places[2 * point + 1] + x - HALF];

  FILE *log = fopen("result.log", "w");
#pragma omp target data map(to : templates[0 : points * SIDE * SIDE])
  for (int number = 1; number < video.frames; number++) {
    read_exactly(frame, size * size, file);
    score_shifts(frame, size, templates, places, points, reach, scores);
    fprintf(log, "frame %d\n", number);
    move_points(places, scores, video, reach, log);
  }
  fclose(log);
  fclose(file);
  printf("Tracked %d points through %d frames\n", points, video.frames);
  free(places);
  free(scores);
  free(frame);
  free(templates);
  return 0;
}
