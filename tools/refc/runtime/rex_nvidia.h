// What generated kernels need. A team is a block, and an OpenMP thread is a CUDA thread.
//
// Everything on a hot path is inline. Waiting threads spin, which needs the independent thread
// scheduling of sm_70 and later.
#ifndef REX_NVIDIA_H
#define REX_NVIDIA_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <type_traits>

#define REX_INLINE __device__ __forceinline__

// Prints the message and ends the kernel, which fails the offload.
__device__ void rex_fail(const char *message);

#include "rex_nvidia_atomics.h"
#include "rex_nvidia_c.h"
#include "rex_nvidia_loops.h"
#include "rex_nvidia_teams.h"

#endif
