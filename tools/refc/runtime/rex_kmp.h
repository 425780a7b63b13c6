/* What lowered host code needs: libomptarget's interface here, libomp's in rex_libomp.h.
 *
 * This is the first include of a generated file. It includes no header of the C library, since
 * that would fix the feature macros before the program's own `#define _GNU_SOURCE`.
 */
#ifndef REX_KMP_H
#define REX_KMP_H

#include <stddef.h>

typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;

#ifdef __cplusplus
extern "C" {
#endif

#include "rex_libomp.h"

/* A kernel (size 0) or a declare target variable. LLVM 20 and later accept this older layout. */
struct __tgt_offload_entry {
  void *addr;
  const char *name;
  size_t size;
  int32_t flags, reserved;
};

struct __tgt_device_image {
  void *ImageStart, *ImageEnd;
  struct __tgt_offload_entry *EntriesBegin, *EntriesEnd;
};

struct __tgt_bin_desc {
  int32_t NumDeviceImages;
  struct __tgt_device_image *DeviceImages;
  struct __tgt_offload_entry *HostEntriesBegin, *HostEntriesEnd;
};

struct __tgt_kernel_arguments {
  int32_t Version, NumArgs;
  void **ArgsBase, **Args;
  int64_t *ArgSizes, *ArgTypes;
  void **ArgNames, **ArgMappers;
  int64_t Tripcount, Flags;
  int32_t Teams[3], Threads[3];
  int32_t DynCGroupMem;
};

/* One dimension of an array section. `step` is in bytes. */
struct rex_axis {
  int64_t length, step;
};

/* What a launch maps, and what its kernel does there. */
struct rex_range {
  const void *begin;
  int64_t size;
  int use;
};
enum { REX_UNUSED, REX_READ, REX_WRITTEN };

/* register_cubin.cpp defines these. Each registers the image first, if nothing has yet. */
void rex_launch_kernel(int64_t device, int32_t teams, int32_t threads, void *kernel,
                       struct __tgt_kernel_arguments *arguments);
void rex_begin_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                    int64_t *types);
void rex_end_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                  int64_t *types);
void rex_update_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                     int64_t *types);
void rex_update_pieces(int64_t device, void *first, int64_t type, int64_t element_size, int depth,
                       const struct rex_axis *dimensions);
int rex_is_contiguous(int64_t element_size, int depth, const struct rex_axis *dimensions);
int rex_are_disjoint(int64_t device, int count, const struct rex_range *ranges);
int64_t rex_host_device(void);
int64_t rex_resolve_device(int64_t device);
int rex_is_device(int64_t device);

#ifndef REX_DEFINING_RUNTIME
#define __tgt_target_kernel rex_launch_kernel
#define __tgt_target_data_begin rex_begin_data
#define __tgt_target_data_end rex_end_data
#define __tgt_target_data_update rex_update_data

/* Weak, so that a program that turns out to offload nothing links without register_cubin.cpp. */
void rex_start_offloading(void) __attribute__((weak));

static __inline__ void rex_offload_init(void) {
  if (rex_start_offloading) rex_start_offloading();
}
#endif

/* A scalar travels as the leading bytes of a pointer-sized argument. */
static __inline__ void *rex_pack_literal_arg_bytes(const volatile void *value, size_t size) {
  void *packed = 0;
  __builtin_memcpy(&packed, (const void *)value, size);
  return packed;
}

static __inline__ int64_t rex_min(int64_t a, int64_t b) { return a < b ? a : b; }

static __inline__ int64_t rex_max(int64_t a, int64_t b) { return a > b ? a : b; }

/* In a `device` clause -1 is omp_initial_device, but to libomptarget it is the default device. */
static __inline__ int64_t rex_choose_device(int64_t device) {
  return device == -1 ? rex_host_device() : device;
}

static __inline__ __UINT64_TYPE__ rex_count_iterations(int64_t low, int64_t high, int is_inclusive,
                                                       int64_t step) {
  __UINT64_TYPE__ distance = (__UINT64_TYPE__)high - low - !is_inclusive;
  if (high < low || (high == low && !is_inclusive) || !step) return 0;
  return distance / (step < 0 ? -step : step) + 1;
}

/* Narrow teams for a short loop, so that it still spreads over all multiprocessors. */
static __inline__ int rex_shape_threads(int64_t iterations, int most) {
  const int warp = 32, wanted_teams = 256;
  return (int)rex_min(most, warp * rex_max(1, iterations / (warp * wanted_teams)));
}

/* Enough teams for one iteration a thread, up to `most`. */
static __inline__ int rex_shape_teams(int64_t iterations, int threads, int most) {
  return (int)rex_max(1, rex_min(most, (iterations - 1) / rex_max(threads, 1) + 1));
}

/* The ends of the storage that spans several mapped members of one structure. */
static __inline__ char *rex_lower_address(const volatile void *a, const volatile void *b) {
  return (char *)(a < b ? a : b);
}

static __inline__ char *rex_higher_address(const volatile void *a, const volatile void *b) {
  return (char *)(a > b ? a : b);
}

#ifdef __cplusplus
}
#endif

#endif
