/* Stands in for REX's layer over the runtime. Like that one, it needs a configuration,
   and calls a macro whose header it doesn't include. */
#include "rose_config.h"

#ifdef USE_ROSE_GOMP_OPENMP_LIBRARY
void GOMP_barrier(void), GOMP_critical_name_start(void **), GOMP_critical_name_end(void **);

void XOMP_unknown(void) { ROSE_ABORT(); }
void XOMP_barrier(void) { GOMP_barrier(); }
void XOMP_critical_start(void **name) { GOMP_critical_name_start(name); }
void XOMP_critical_end(void **name) { GOMP_critical_name_end(name); }
#endif
