// Each kind of default applies to the variables that no clause names.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int value = 5, out[2] = {0}, scratch = 3;
#pragma omp parallel num_threads(2) default(none) shared(out) firstprivate(value)
  out[omp_get_thread_num()] = value += 1;
  printf("none: %d %d %d\n", out[0], out[1], value);
#pragma omp parallel num_threads(2) default(shared)
#pragma omp single
  value = 8;
  printf("shared: %d\n", value);
#pragma omp parallel num_threads(2) default(firstprivate) shared(out)
  {
    value += omp_get_thread_num() + 1;
    out[omp_get_thread_num()] = value;
  }
  printf("firstprivate: %d %d %d\n", out[0], out[1], value);
#pragma omp parallel num_threads(2) default(private) shared(out)
  {
    scratch = 40 + omp_get_thread_num();
#pragma omp barrier
    out[omp_get_thread_num()] = scratch;
  }
  printf("private: %d %d %d\n", out[0], out[1], scratch);
  return 0;
}
