// A frontier search whose geometry may come from the command line, and whose flag comes back.
// layers: kernels = 2
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct vertex {
  int first_edge, degree;
};

int main(int argc, char **argv) {
  int teams = argc > 1 ? atoi(argv[1]) : 256;
  int threads = argc > 2 ? atoi(argv[2]) : 1024;
  int n = 16;
  struct vertex *graph = malloc(n * sizeof *graph);
  int *edges = malloc(n * sizeof *edges), *cost = malloc(n * sizeof *cost);
  bool *frontier = calloc(n, sizeof(bool)), *next = calloc(n, sizeof(bool));
  for (int v = 0; v < n; v++) {
    graph[v] = (struct vertex){v, 1};
    edges[v] = (v + 1) % n;
    cost[v] = -1;
  }
  frontier[0] = true;
  cost[0] = 0;
#pragma omp target data map(to : graph[0 : n], edges[0 : n], frontier[0 : n], next[0 : n]) \
    map(tofrom : cost[0 : n])
  {
    bool again;
    do {
      again = false;
#pragma omp target teams distribute parallel for num_teams(teams) num_threads(threads)
      for (int v = 0; v < n; v++) {
        if (!frontier[v]) continue;
        frontier[v] = false;
        for (int e = graph[v].first_edge; e < graph[v].first_edge + graph[v].degree; e++)
          if (cost[edges[e]] < 0) {
            cost[edges[e]] = cost[v] + 1;
            next[edges[e]] = true;
          }
      }
#pragma omp target teams distribute parallel for num_teams(teams) num_threads(threads) \
    map(tofrom : again)
      for (int v = 0; v < n; v++)
        if (next[v]) {
          frontier[v] = again = true;
          next[v] = false;
        }
    } while (again);
  }
  printf("%d\n", cost[n - 1]);
  return 0;
}
