int linked, entered;
#pragma omp declare target link(linked)
#pragma omp declare target to(entered)

void work(int n, int i, int j, int sum, int last, int row[4]) {
  int cells[4] = {0};
#pragma omp target teams distribute parallel for simd collapse(2) reduction(+ : sum, cells[1:2])
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) sum += linked + entered, cells[1]++;
#pragma omp target parallel for simd private(i) reduction(+ : entered)
  for (i = 0; i < n; i++) entered++;
#pragma omp target teams defaultmap(none) reduction(+ : sum)
  sum++;
#pragma omp target parallel for map(to : sum) reduction(+ : sum)
  for (i = 0; i < n; i++) sum++;
#pragma omp parallel for simd linear(i : 1) default(none) firstprivate(n)
  for (i = 0; i < n; i++) {}
#pragma omp parallel for simd collapse(2) private(j) lastprivate(i)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {}
#pragma omp target enter data map(alloc : cells) map(to : row[0:4])
#pragma omp target exit data map(release : cells) map(from : row[0:4])
}
