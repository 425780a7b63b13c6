// Two look-up kernels, each called twice, that reach the tree through implicit pointers.
// layers: kernels = 2
#include <stdio.h>
#include <stdlib.h>

#define ORDER 4
#define TEAMS 256
#define THREADS 1024

typedef struct node {
  int keys[ORDER + 1];
  int children[ORDER + 1];
  char is_leaf;
} node;

static void find_points(node *nodes, int *values, long height, int *keys, int *answers, int count) {
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(THREADS) \
    map(to : keys[0 : count]) map(tofrom : answers[0 : count])
  for (int query = 0; query < count; query++) {
    int at = 0;
    for (long level = 0; level < height; level++) {
      int slot = 0;
      while (slot < ORDER && nodes[at].keys[slot + 1] <= keys[query]) slot++;
      at = nodes[at].children[slot];
    }
    answers[query] = values[at];
  }
}

static void find_ranges(node *nodes, int *first, int *last, int *lengths, int count) {
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(THREADS) \
    map(to : first[0 : count], last[0 : count]) map(tofrom : lengths[0 : count])
  for (int query = 0; query < count; query++)
    for (int slot = 0; slot <= ORDER; slot++)
      lengths[query] += first[query] <= nodes[0].keys[slot] && nodes[0].keys[slot] <= last[query];
}

int main(void) {
  int count = 2, node_count = 1;
  node *nodes = calloc(node_count, sizeof(node));
  int *values = calloc(ORDER + 1, sizeof(int));
  int keys[] = {15, 30}, ends[] = {35, 40}, answers[2] = {0}, lengths[2] = {0};
  for (int slot = 0; slot <= ORDER; slot++) {
    nodes->keys[slot] = 10 * slot;
    nodes->children[slot] = slot;
    values[slot] = slot * slot;
  }
#pragma omp target data map(to : nodes[0 : node_count], values[0 : ORDER + 1])
  {
    find_points(nodes, values, 1, keys, answers, 1);
    find_points(nodes, values, 1, keys + 1, answers + 1, 1);
    find_ranges(nodes, keys, ends, lengths, count);
    find_ranges(nodes, keys, ends, lengths, count);
  }
  printf("%d %d %d %d\n", answers[0], answers[1], lengths[0], lengths[1]);
  return 0;
} // main
