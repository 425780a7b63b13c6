/* Look up single keys. A key that is absent gives -1. */
#include "btree.h"

void look_up_points(const Tree *tree, int count, const int *keys, int *values) {
  const Node *nodes = tree->nodes;
  const Record *records = tree->records;
  int node_count = tree->node_count, record_count = tree->record_count, height = tree->height;
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) \
    map(to : nodes[0 : node_count], records[0 : record_count], keys[0 : count]) \
    map(from : values[0 : count])
  for (int query = 0; query < count; query++) {
    int at = node_count - 1;
    for (int level = 0; level < height; level++) {
      int slot = 0;
      while (slot + 1 < nodes[at].count && nodes[at].keys[slot + 1] <= keys[query]) slot++;
      at = nodes[at].links[slot];
    }
    values[query] = records[at].key == keys[query] ? records[at].value : -1;
  }
}
