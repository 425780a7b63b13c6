/* make_input NODES SEED: write graph.bin, which holds the node count, each node's first edge,
 * and the edges. They lead to nearby nodes, as in a road map, so the search has many levels. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  int nodes = atoi(argv[1]), reach = nodes / 64 + 8;
  srand48(atol(argv[2]));
  int *first_edge = calloc(nodes + 1, sizeof(int));
  for (int node = 0; node < nodes; node++)
    first_edge[node + 1] = first_edge[node] + 2 + lrand48() % 5;
  FILE *out = fopen("graph.bin", "wb");
  fwrite(&nodes, sizeof nodes, 1, out);
  fwrite(first_edge, sizeof(int), nodes + 1, out);
  for (int node = 0; node < nodes; node++)
    for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
      int other = (node + nodes - reach + lrand48() % (2 * reach)) % nodes;
      fwrite(&other, sizeof other, 1, out);
    }
  return fclose(out);
}
