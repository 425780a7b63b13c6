/* How the grid walker tells the tracer, if that is loaded, of a kernel's accesses to memory. */
#ifndef LAYERS_ACCESS_H
#define LAYERS_ACCESS_H

#include <stddef.h>

enum layers_access { LAYERS_LOAD, LAYERS_STORE, LAYERS_READ_ONLY_LOAD };

__attribute__((weak, visibility("default"))) void
layers_watch_access(const void *address, size_t size, enum layers_access access);

#endif
