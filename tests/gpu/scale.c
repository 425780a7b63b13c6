/* A small benchmark. Macros put one fault into one side. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef FACTOR
#define FACTOR 2
#endif
#ifndef TEAMS
#define TEAMS 2
#endif
#ifndef TIMED_MS
#define TIMED_MS 0
#endif
#ifndef UNTIMED_MS
#define UNTIMED_MS 0
#endif
#ifndef TIME_SCALE
#define TIME_SCALE 1
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int read_number(const char *name) {
  int number = 0;
  FILE *file = fopen(name, "r");
  if (file && fscanf(file, "%d", &number) == 1) fclose(file);
  return number;
}

int main(void) {
  usleep(1000 * UNTIMED_MS);
  double start = now();
  float v[100];
  for (int i = 0; i < 100; i++) v[i] = i + read_number("offset.txt");
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(1) map(tofrom : v)
  for (int i = 0; i < 100; i++) v[i] *= FACTOR;
#ifdef COPY_AGAIN
#pragma omp target enter data map(to : v)
#endif
  /* The variable stands for a change in what both sides share. */
  usleep(1000 * (TIMED_MS + (getenv("SHARED_MS") ? atoi(getenv("SHARED_MS")) : 0)));
  printf("total time: %.6f s\n", (now() - start) * TIME_SCALE);
#ifndef QUIET
  printf("v[99] = %.3f\n", v[99]);
#endif
#ifdef LOG
  fprintf(stderr, "v[1] = %.3f\n", v[1]);
  fprintf(fopen("result.log", "w"), "%.1f\n", v[2]);
#endif
#ifdef CRASH
  abort();
#endif
  return 0;
}
