/* What device code calls in order to run on the host. grid.c implements it. */
#ifndef LAYERS_GRID_H
#define LAYERS_GRID_H

#ifdef __cplusplus
extern "C" {
#endif
#include "access.h"
#pragma GCC visibility push(hidden)

struct layers_index {
  unsigned x, y, z;
};

struct layers_exchange {
  unsigned long long value; /* What the source lane offered. */
  unsigned ballot;          /* The lanes that offered anything but zero. */
  unsigned lanes;           /* The lanes that took part. */
};

/* Call `thread(closure)` once for every thread of the launch in progress. */
void layers_walk_grid(const char *kernel, int parameters, void (*thread)(void *), void *closure);

/* Wait for the block's living threads, and count those that pass a true predicate. */
int layers_block_barrier(int predicate);

/* Wait for the living lanes in `mask`. An empty mask takes whichever lanes get here together. */
struct layers_exchange layers_warp_exchange(unsigned mask, unsigned long long value, int source);

/* Whether an address is on the running thread's stack. */
int layers_is_local(const void *address);

/* Have an access judged that the compiler doesn't instrument. */
void layers_note_access(const void *address, size_t size, enum layers_access access);

/* Let other threads run. */
void layers_yield(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
