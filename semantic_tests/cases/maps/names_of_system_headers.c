// The types of a header's typedefs, tags, enumerators and functions decide the implicit maps.
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>

void work(void) {
  __typeof__(div(7, 2)) quotient = {0};
  __typeof__(P_PID) kind = P_ALL;
  __typeof__(signal(SIGINT, SIG_DFL)) handler = 0;
  __typeof__(tzname) zones = {0};
  __typeof__(((struct timespec *)0)->tv_sec) seconds = 0;
  fd_set descriptors = {0};
  idtype_t id = P_PGID;
  uint64_t count = 0;
  // layers: facts = map(tofrom: quotient, zones, descriptors) firstprivate(kind, seconds, id, count)
#pragma omp target
  count = quotient.rem + kind + !handler + !zones[0] + seconds + *(char *)&descriptors + id;
}
