// Every way to name storage in a data clause moves all of that storage.
#include <stdio.h>

struct inner { int before, values[4], after; };
struct outer { int head; struct inner inner; int *data; int tail; };

static void show(const int *values, int count) {
  for (int i = 0; i < count; i++) printf("%d%c", values[i], i < count - 1 ? ' ' : '\n');
}

int main(void) {
  int heap[6] = {1, 2, 3, 4, 5, 6}, grid[3][4] = {{0}}, line[8] = {0}, sum = 0, two = 2;
  struct outer s = {1, {2, {3, 4, 5, 6}, 7}, heap, 8}, many[3] = {s, s, s}, *p = &many[2];

#pragma omp target map(s.tail, s.inner.values[1:2]) map(to : s.head) map(s.data[two:3])
  {
    s.tail += s.head;
    s.inner.values[1] += s.data[2], s.inner.values[2] += s.data[4];
    s.data[3] = 40;
  }
  printf("%d %d ", s.tail, heap[3]);
  show(s.inner.values, 4);

#pragma omp target map(p->inner.values[two:], p->head)
  p->inner.values[2] += 10, p->inner.values[3] += 20, p->head = 30;
#pragma omp target map(many[1:1])
  many[1].inner.after = 70;
  printf("%d %d ", p->head, many[1].inner.after);
  show(p->inner.values, 4);

#pragma omp target map(grid[1][1:]) map(line[two + 1:])
  grid[1][1] = 1, grid[1][3] = 3, line[3] = 4, line[7] = 5;
#pragma omp target map(grid[two:][:]) map(line[:two])
  grid[2][0] = 6, grid[2][3] = 7, line[0] = 8, line[1] = 9;
#pragma omp target map(grid[0][3], line[4])
  grid[0][3] = 2, line[4] = 6;
  for (int i = 0; i < 3; i++) show(grid[i], 4);
  show(line, 8);

#pragma omp target data map(to : grid, s.inner)
  {
    grid[1][0] = 11, grid[1][3] = 12, grid[2][3] = 13, s.inner.values[3] = 14, s.inner.after = 15;
#pragma omp target update to(grid[1:2][0:4], s.inner.values[3:1]) to(s.inner.after)
#pragma omp target map(sum) map(alloc : s.inner)
    {
      sum = grid[1][0] + grid[1][3] + grid[2][3] + s.inner.values[3] + s.inner.after;
      grid[0][1] = 21, grid[0][2] = 22, grid[2][2] = 23;
    }
#pragma omp target update from(grid[0][1:two])
#pragma omp target update from(grid[2][2])
  }
  printf("%d %d %d %d\n", sum, grid[0][1], grid[0][2], grid[2][2]);

  // A task shares neither the pointer of a mapped section nor an implicitly mapped one.
  int *mapped = heap, *implied = heap;
#pragma omp target map(mapped[0:6]) map(sum)
  {
#pragma omp task shared(sum)
    mapped++, implied += 2, sum = *mapped + *implied;
#pragma omp taskwait
    sum = 100 * sum + 10 * *mapped + *implied;
  }
  printf("%d\n", sum);
  return 0;
}
