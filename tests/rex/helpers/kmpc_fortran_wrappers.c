/* Stands in for REX's adapters from Fortran's arguments, which come by address, to libomp's. */
#include "ROSE_ABORT.h"
#include "rex_kmp.h"

void __kmpc_atomic_start(void), __kmpc_atomic_end(void);

void __kmpc_fork_call_(int *place, int *count, void *outlined, void *shared) {
  if (*count != 1) ROSE_ABORT();
  __kmpc_fork_call(0, 1, outlined, shared);
}
void __kmpc_atomic_start_(void) { __kmpc_atomic_start(); }
void __kmpc_atomic_end_(void) { __kmpc_atomic_end(); }
