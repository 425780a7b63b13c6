// No way out of main gets a teardown, and the label doesn't come before the start.
#include <stdlib.h>

int main(int argc, char **argv) {
again:
  if (argc > 5) return 2;
  if (!argv[0]) exit(3);
#pragma omp target map(tofrom : argc)
  argc++;
  if (argc < 3) goto again;
  return 0;
}
