/* A B+ tree laid out in one array, so that it can be mapped to a device whole. */
#ifndef BTREE_H
#define BTREE_H

#define ORDER 32

/* In a leaf, `links` are record numbers. Elsewhere they are nodes, and `keys[i]` is the smallest
 * key under `links[i]`. */
typedef struct {
  int count;
  int keys[ORDER];
  int links[ORDER];
} Node;

typedef struct {
  int key, value;
} Record;

typedef struct {
  Node *nodes;
  int node_count, height; /* The root is the last node. */
  Record *records;        /* In the order of their keys. */
  int record_count;
} Tree;

Tree build_tree(Record *records, int record_count);
void look_up_points(const Tree *tree, int count, const int *keys, int *values);
void look_up_ranges(const Tree *tree, int count, const int *starts, int width, int *lengths);
double read_seconds(void);

#endif
