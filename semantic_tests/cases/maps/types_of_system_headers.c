#include <stdint.h>
#include <stdlib.h>
int divide(size_t size, uint8_t byte) {
  div_t parts = {0, 0};
  // layers: facts = firstprivate(size, byte) map(tofrom: parts)
#pragma omp target
  parts.quot = size / byte;
  return parts.quot;
}
