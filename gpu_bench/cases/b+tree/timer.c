#include <stddef.h>
#include <sys/time.h>

#include "btree.h"

double read_seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + now.tv_usec * 1e-6;
}
