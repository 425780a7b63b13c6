// A clause or a bound inside a target region has the device's value, not the host's stale one.
#include <omp.h>
#include <stdio.h>

struct limits { int threads, count; };

int main(void) {
  int threads = 4, count = 1, go = 1, list[2] = {4, 1}, *pointer = list, out[6] = {0}, shrunk = 4;
  struct limits limits = {4, 1};
#pragma omp target data map(to : threads, count, go, list, limits) map(out)
  {
#pragma omp target map(threads, count, go, list, limits)
    threads = 1, count = 700, go = 0, list[0] = 1, list[1] = 500, limits = (struct limits){1, 600};

#pragma omp target map(threads)
#pragma omp parallel for num_threads(+threads * 1)
    for (int i = 0; i < 1; i++) out[0] = omp_get_num_threads();
#pragma omp target map(go)
#pragma omp parallel for num_threads(2) if(go)
    for (int i = 0; i < 1; i++) out[1] = omp_get_num_threads();
#pragma omp target
#pragma omp parallel for num_threads(*pointer)
    for (int i = 0; i < 1; i++) out[2] = omp_get_num_threads();
#pragma omp target
#pragma omp parallel for num_threads(limits.threads)
    for (int i = 0; i < 1; i++) out[3] = omp_get_num_threads();
#pragma omp target map(count, threads)
    {
      shrunk -= 3;
#pragma omp parallel for num_threads(shrunk) reduction(+ : out[4])
      for (int i = 0; i < count / threads + limits.count + shrunk; i++) out[4] += omp_get_num_threads();
    }
#pragma omp target map(count)
#pragma omp teams distribute parallel for reduction(+ : out[5])
    for (int i = limits.threads; i < count + list[1]; i += pointer[0]) out[5]++;
  }
  for (int i = 0; i < 6; i++) printf("%d%c", out[i], i < 5 ? ' ' : '\n');
  return 0;
}
