/* Count the records whose keys lie above a start, by at most `width`. */
#include "btree.h"

void look_up_ranges(const Tree *tree, int count, const int *starts, int width, int *lengths) {
  const Node *nodes = tree->nodes;
  int node_count = tree->node_count, height = tree->height;
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) \
    map(to : nodes[0 : node_count], starts[0 : count]) map(from : lengths[0 : count])
  for (int query = 0; query < count; query++) {
    int low = node_count - 1, high = low;
    for (int level = 0; level < height; level++) {
      int low_slot = 0, high_slot = 0;
      for (int slot = 1; slot < nodes[low].count; slot++)
        if (nodes[low].keys[slot] <= starts[query]) low_slot = slot;
      for (int slot = 1; slot < nodes[high].count; slot++)
        if (nodes[high].keys[slot] <= starts[query] + width) high_slot = slot;
      low = nodes[low].links[low_slot];
      high = nodes[high].links[high_slot];
    }
    lengths[query] = high - low;
  }
}
