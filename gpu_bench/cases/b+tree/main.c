/* Load records into a B+ tree, then answer point and range queries on the device. Most of the
 * process's time goes to loading, which the reported time leaves out. */
#include <stdio.h>
#include <stdlib.h>

#include "btree.h"

#define LISTED 20

static void *read_items(const char *name, int size, int *count) {
  FILE *file = fopen(name, "rb");
  void *items = NULL;
  if (file && fread(count, sizeof *count, 1, file) == 1) items = malloc((size_t)*count * size);
  if (!items || fread(items, size, *count, file) != (size_t)*count) {
    fprintf(stderr, "can't read %s\n", name);
    exit(1);
  }
  fclose(file);
  return items;
}

static void report(const char *kind, int count, const int *keys, const int *answers) {
  long long checksum = 0;
  for (int i = 0; i < count; i++) checksum += (long long)(i % 1000 + 1) * answers[i];
  printf("%d %s queries, checksum %lld\n", count, kind, checksum);
  for (int i = 0; i < count && i < LISTED; i++) printf("  %d: %d\n", keys[i], answers[i]);
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: b+tree RECORDS QUERIES WIDTH\n");
    return 2;
  }
  double started = read_seconds();
  int record_count, count;
  Record *records = read_items(argv[1], sizeof(Record), &record_count);
  int *keys = read_items(argv[2], sizeof(int), &count);
  int *values = malloc(count * sizeof *values), *lengths = malloc(count * sizeof *lengths);
  for (int i = 0; i < count; i++) values[i] = lengths[i] = -1;
  Tree tree = build_tree(records, record_count);

  double loaded = read_seconds();
  look_up_points(&tree, count, keys, values);
  look_up_ranges(&tree, count, keys, atoi(argv[3]), lengths);
  double answered = read_seconds();

  report("point", count, keys, values);
  report("range", count, keys, lengths);
  printf("Tree construction took %.6f s\n", loaded - started);
  printf("Total time:\n%.6f s\n", answered - loaded);
  free(tree.nodes);
  free(records);
  free(keys);
  free(values);
  free(lengths);
  return 0;
}
