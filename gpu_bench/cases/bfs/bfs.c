/* Breadth-first search of a graph in compressed rows, one frontier at a time. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define LISTED_NODES 500

static void *read_array(FILE *file, size_t count, size_t size) {
  void *array = malloc(count * size);
  if (fread(array, size, count, file) != count) {
    fprintf(stderr, "the graph is cut short\n");
    exit(1);
  }
  return array;
}

static void search(int nodes, const int *first_edge, const int *edges, int *cost) {
  int edge_count = first_edge[nodes];
  char *frontier = calloc(nodes, 1), *reached = calloc(nodes, 1), *visited = calloc(nodes, 1);
  frontier[0] = visited[0] = 1;
  cost[0] = 0;
#pragma omp target data map(to : first_edge[0 : nodes + 1], edges[0 : edge_count]) \
    map(to : frontier[0 : nodes], reached[0 : nodes], visited[0 : nodes]) \
    map(tofrom : cost[0 : nodes])
  {
    int grew = 1;
    for (int level = 1; grew; level++) {
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024)
      for (int node = 0; node < nodes; node++) {
        if (!frontier[node]) continue;
        frontier[node] = 0;
        /* Threads that reach one node all store the same value. */
        for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++)
          if (!visited[edges[edge]]) reached[edges[edge]] = 1;
      }
      grew = 0;
#pragma omp target teams distribute parallel for num_teams(256) num_threads(1024) \
    map(tofrom : grew)
      for (int node = 0; node < nodes; node++) {
        if (!reached[node]) continue;
        reached[node] = 0;
        frontier[node] = visited[node] = 1;
        cost[node] = level;
        grew = 1;
      }
    }
  }
  free(frontier);
  free(reached);
  free(visited);
}

static void write_result(int nodes, const int *cost) {
  FILE *log = fopen("result.log", "w");
  long long checksum = 0;
  for (int node = 0; node < nodes; node++) checksum += (long long)(node + 1) * cost[node];
  fprintf(log, "checksum: %lld\n", checksum);
  for (int node = 0; node < nodes; node += nodes / LISTED_NODES + 1)
    fprintf(log, "%d) cost: %d\n", node, cost[node]);
  fclose(log);
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  int nodes;
  if (!file || fread(&nodes, sizeof nodes, 1, file) != 1) {
    fprintf(stderr, "usage: bfs GRAPH\n");
    return 2;
  }
  int *first_edge = read_array(file, nodes + 1, sizeof(int));
  int *edges = read_array(file, first_edge[nodes], sizeof(int));
  fclose(file);
  int *cost = malloc(nodes * sizeof *cost);
  for (int node = 0; node < nodes; node++) cost[node] = -1;

  printf("Searching %d nodes and %d edges\n", nodes, first_edge[nodes]);
  double start = omp_get_wtime();
  search(nodes, first_edge, edges, cost);
  printf("Compute time: %.6f\n", omp_get_wtime() - start);

  write_result(nodes, cost);
  free(first_edge);
  free(edges);
  free(cost);
  return 0;
}
