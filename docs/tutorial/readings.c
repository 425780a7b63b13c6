// Summarise a day of readings from a sensor.
#include <stdio.h>
#include <stdlib.h>

#define COUNT 1440
#define BINS 8

struct summary {
  int least, most;
  long total;
};

static void simulate(int *readings, int count) {
#pragma omp parallel for schedule(static)
  for (int minute = 0; minute < count; minute++) {
    int wave = minute % 360 < 180 ? minute % 180 : 180 - minute % 180;
    readings[minute] = 200 + wave + minute * 37 % 23;
  }
}

static struct summary summarise(const int *readings, int count) {
  int least = readings[0], most = readings[0];
  long total = 0;
#pragma omp parallel for reduction(min : least) reduction(max : most) reduction(+ : total)
  for (int minute = 0; minute < count; minute++) {
    if (readings[minute] < least)
      least = readings[minute];
    if (readings[minute] > most)
      most = readings[minute];
    total += readings[minute];
  }
  struct summary result = {least, most, total};
  return result;
}

static void fill_bins(const int *readings, int count, struct summary range, int *bins) {
  int width = (range.most - range.least) / BINS + 1;
#pragma omp parallel for firstprivate(width)
  for (int minute = 0; minute < count; minute++) {
    int bin = (readings[minute] - range.least) / width;
#pragma omp atomic
    bins[bin]++;
  }
}

// Count the minutes in which the value fell, from the newest to the oldest.
static int count_falls(const int *readings, unsigned count) {
  int falls = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : falls)
  for (unsigned minute = count - 1; minute > 0; minute -= 1) {
    if (readings[minute] < readings[minute - 1])
      falls++;
  }
  return falls;
}

static long sum_hours(const int *readings, int first, int last) {
  long total = 0;
  if (last - first == 1) {
    for (int minute = 60 * first; minute < 60 * last; minute++)
      total += readings[minute];
    return total;
  }
  long early, late;
  int middle = (first + last) / 2;
#pragma omp task shared(early)
  early = sum_hours(readings, first, middle);
#pragma omp task shared(late)
  late = sum_hours(readings, middle, last);
#pragma omp taskwait
  return early + late;
}

int main(void) {
  int *readings = malloc(COUNT * sizeof *readings);
  if (!readings)
    return 1;
  simulate(readings, COUNT);

  struct summary day = summarise(readings, COUNT);
  printf("least %d, most %d, mean %ld\n", day.least, day.most, day.total / COUNT);

  int bins[BINS] = {0};
  fill_bins(readings, COUNT, day, bins);
  for (int bin = 0; bin < BINS; bin++)
    printf("bin %d: %d\n", bin, bins[bin]);

  printf("falls: %d\n", count_falls(readings, COUNT));

  long morning = 0;
#pragma omp parallel
#pragma omp single
  morning = sum_hours(readings, 6, 12);
  printf("morning total: %ld\n", morning);

  free(readings);
  return 0;
}
