/* Build the tree on the host, a level at a time from the sorted records. */
#include <stdlib.h>

#include "btree.h"

static int compare_keys(const void *left, const void *right) {
  int a = ((const Record *)left)->key, b = ((const Record *)right)->key;
  return (a > b) - (a < b);
}

static void append(Node *level, int position, int key, int link) {
  Node *node = &level[position / ORDER];
  node->keys[node->count] = key;
  node->links[node->count++] = link;
}

Tree build_tree(Record *records, int record_count) {
  qsort(records, record_count, sizeof *records, compare_keys);
  Node *nodes = calloc(record_count / (ORDER - 1) + ORDER, sizeof *nodes);
  for (int i = 0; i < record_count; i++) append(nodes, i, records[i].key, i);
  int first = 0, width = (record_count + ORDER - 1) / ORDER, height = 1;
  for (; width > 1; height++) {
    for (int i = 0; i < width; i++)
      append(nodes + first + width, i, nodes[first + i].keys[0], first + i);
    first += width;
    width = (width + ORDER - 1) / ORDER;
  }
  Tree tree = {nodes, first + 1, height, records, record_count};
  return tree;
}
