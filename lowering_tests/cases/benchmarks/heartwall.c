// Template tracking: one shared struct, an array of private ones, and a device function.
// layers: kernels = 1
#include <stdio.h>

#define POINTS 6
#define WINDOW 5

typedef struct {
  int frame;
  float image[POINTS * WINDOW];
} common_state;

typedef struct {
  short point;
  double best;
  int offset;
} point_state;

#pragma omp declare target
static void track(const common_state *common, point_state *own) {
  for (int at = 0; at < WINDOW; at++) {
    double score = common->image[own->point * WINDOW + at] * (common->frame + 1);
    if (score > own->best) {
      own->best = score;
      own->offset = at;
    }
  }
}
#pragma omp end declare target

int main(void) {
  common_state common = {0};
  point_state points[POINTS] = {{0}};
  for (int i = 0; i < POINTS; i++) points[i].point = i;
  for (int i = 0; i < POINTS * WINDOW; i++) common.image[i] = i * 7 % 11;
#pragma omp target data map(to : common) map(tofrom : points[0 : POINTS])
  for (common.frame = 0; common.frame < 3; common.frame++) {
#pragma omp target update to(common)
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
    for (int i = 0; i < POINTS; i++) track(&common, &points[i]);
  }
  printf("%d %g\n", points[POINTS - 1].offset, points[POINTS - 1].best);
  return 0;
}
