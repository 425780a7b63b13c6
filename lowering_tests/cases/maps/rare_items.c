// Each form of list item maps the storage that it names.
struct span { int count, row[6], *values; struct span *next; };
int linked[8];
#pragma omp declare target link(linked)

void work(struct span *span, struct span whole, int (*rows)[4], int n) {
  int grid[4][6], row[8], scalar = 0;
#pragma omp target map(to : span->row[1:n], (*span).count) map(from : grid[1:2][:], row[n:])
  grid[1][0] = row[7] = span->row[1] + span->count;
#pragma omp target map(rows[2][1:2], whole.values[n - 1:2], *span) map(always, close, to : scalar)
  rows[2][1] = whole.values[n] + span->count + scalar;
#pragma omp target map(grid[3], linked[2:3]) map(whole.next->row[:2])
  grid[3][0] = linked[2] + whole.next->row[0];
#pragma omp target defaultmap(alloc : aggregate) defaultmap(from : scalar) device(1)
  scalar = row[0] = 1;
#pragma omp target data map(span->values[0:span->count]) if(span) device(n)
  {
#pragma omp target update to(grid[n][2:4], whole.count) from(row[:n]) device(0)
  }
#pragma omp target enter data map(to : row[0:2], whole.row[1:2], whole.count) if(n)
#pragma omp target exit data map(delete : row[0:2]) map(always, from : whole.row[1:2], whole.count)
}
