// REX gives `parallel` its own clauses, and the loop the rest.
int work(const int *a, int n) {
  int sum = 0, i;
#pragma omp parallel for if (n > 8) num_threads(2) default(none) shared(a, n) private(i) reduction(+ : sum) schedule(dynamic, 4)
  for (i = 0; i < n; i++) sum += a[i];
  return sum;
}
