// layers: openmp = 5.0
struct pair { int left, right; };
void run(int n, struct pair pair) {
  int a[2] = {0};
  // layers: facts = map(to: a, pair) firstprivate(n)
#pragma omp target defaultmap(to : aggregate)
  a[0] = pair.left + n;
}
