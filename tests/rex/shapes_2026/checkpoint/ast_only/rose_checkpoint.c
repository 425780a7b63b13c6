void scale(int n, float *a, float s) {
#pragma omp target map(tofrom : a[0:n]) map(to : s)
  {
    a[0] *= s;
  }
#pragma omp parallel for schedule(dynamic) firstprivate(s) num_threads(2)
  for (int i = 0; i < n; i++)
    a[i] *= s;
#pragma omp flush(n,s)
}
