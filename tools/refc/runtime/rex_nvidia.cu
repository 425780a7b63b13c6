// The part of the device library that is not inline.
#include "rex_nvidia.h"

__device__ void rex_fail(const char *message) {
  printf("offload error: %s\n", message);
  __trap();
}
