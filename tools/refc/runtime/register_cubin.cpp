// Registers the device image with libomptarget, and makes every failed offload fatal.
//
// The image stays registered until the process ends: tearing the device down at exit costs time
// and gains nothing. Only the C library is used, so a C compiler can link the program.
#define REX_DEFINING_RUNTIME
#include "rex_kmp.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

extern "C" {
typedef void MapFunction(ident_t *, int64_t, int32_t, void **, void **, int64_t *, int64_t *,
                         void **names, void **mappers);
MapFunction __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
int __tgt_target_kernel(ident_t *, int64_t, int32_t, int32_t, void *, __tgt_kernel_arguments *);
void __tgt_register_lib(__tgt_bin_desc *);
int omp_get_default_device(void);
int omp_get_num_devices(void);
void *omp_get_mapped_ptr(const void *, int);

// The linker defines these only if some file has an entry.
extern __tgt_offload_entry __start_omp_offloading_entries[] __attribute__((weak));
extern __tgt_offload_entry __stop_omp_offloading_entries[] __attribute__((weak));
}

namespace {

const char image_file[] = "rex_lib_nvidia.cubin";
const char heap_size[] = "1073741824";
const int32_t widest_block = 1024;
const int64_t most_threads = INT32_MAX;  // In a grid: kernels number them in 32 bits.
const int64_t default_device = -1;

ident_t location = {0, 2, 0, 0, ";unknown;unknown;0;0;;"};
__tgt_device_image image;
__tgt_bin_desc description;
bool is_offload_disabled;
pthread_once_t registration = PTHREAD_ONCE_INIT;

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fflush(stdout);
  fputs("offload error: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  va_end(values);
  _Exit(EXIT_FAILURE);  // Other threads may be running, and exit handlers would race with them.
}

void read_image(FILE *file) {
  long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *bytes = size > 0 ? static_cast<char *>(malloc(size)) : nullptr;
  rewind(file);
  if (!bytes || fread(bytes, size, 1, file) != 1) fail("%s is empty or unreadable", image_file);
  fclose(file);
  // Each thread's variable-length arrays are on the device's heap, which by default has 8 MiB.
  if (memmem(bytes, size, "malloc", sizeof "malloc"))
    setenv("LIBOMPTARGET_HEAP_SIZE", heap_size, 0);
  image = {bytes, bytes + size, description.HostEntriesBegin, description.HostEntriesEnd};
  description.NumDeviceImages = 1;
}

void register_image() {
  int saved_errno = errno;
  const char *policy = getenv("OMP_TARGET_OFFLOAD");
  is_offload_disabled = policy && strcasecmp(policy, "disabled") == 0;
  description = {0, &image, __start_omp_offloading_entries, __stop_omp_offloading_entries};
  if (FILE *file = fopen(image_file, "rb"))
    read_image(file);
  else if (description.HostEntriesBegin != description.HostEntriesEnd)
    fail("can't open %s in the working directory: %s", image_file, strerror(errno));
  __tgt_register_lib(&description);
  errno = saved_errno;
}

void register_once() { pthread_once(&registration, register_image); }

// A kernel's name holds the function and the line of its region.
const char *name_kernel(void *id) {
  for (auto *entry = description.HostEntriesBegin; entry != description.HostEntriesEnd; entry++)
    if (entry->addr == id) return entry->name;
  return "an unknown kernel";
}

void map_data(MapFunction *map, int64_t device, int32_t count, void **bases, void **begins,
              int64_t *sizes, int64_t *types) {
  if (rex_is_device(device))
    map(&location, device, count, bases, begins, sizes, types, nullptr, nullptr);
}

uintptr_t to_number(const void *address) { return reinterpret_cast<uintptr_t>(address); }

bool touch(const rex_range &a, const rex_range &b) {
  uintptr_t first = to_number(a.begin), second = to_number(b.begin);
  return first <= second + b.size && second <= first + a.size;
}

}  // namespace

extern "C" {

void rex_start_offloading(void) {
  register_once();
  // libomptarget loads the image at a device's first use. An empty update is such a use, and
  // keeps that cost out of the program's timers.
  if (description.NumDeviceImages && omp_get_default_device() < omp_get_num_devices())
    rex_update_data(default_device, 0, nullptr, nullptr, nullptr, nullptr);
}

int64_t rex_host_device(void) {
  register_once();
  return omp_get_num_devices();
}

int64_t rex_resolve_device(int64_t device) {
  register_once();
  return device == default_device ? omp_get_default_device() : device;
}

int rex_is_device(int64_t device) {
  int64_t host = rex_host_device();
  if (is_offload_disabled) return 0;
  if (host == 0 && description.NumDeviceImages) fail("no device can run %s", image_file);
  return host != 0 && rex_resolve_device(device) != host;
}

void rex_launch_kernel(int64_t device, int32_t teams, int32_t threads, void *kernel,
                       __tgt_kernel_arguments *arguments) {
  if (!rex_is_device(device))
    fail("the host is selected, but %s has no host version", name_kernel(kernel));
  // libomptarget hands a plain CUDA kernel's geometry to the driver unchecked.
  arguments->Threads[0] = threads = rex_min(rex_max(threads, 1), widest_block);
  arguments->Teams[0] = teams = rex_min(rex_max(teams, 1), most_threads / threads);
  if (__tgt_target_kernel(&location, device, teams, threads, kernel, arguments) != 0)
    fail("%s did not run on the device", name_kernel(kernel));
}

void rex_begin_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                    int64_t *types) {
  map_data(__tgt_target_data_begin_mapper, device, count, bases, begins, sizes, types);
}

void rex_end_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                  int64_t *types) {
  map_data(__tgt_target_data_end_mapper, device, count, bases, begins, sizes, types);
}

void rex_update_data(int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                     int64_t *types) {
  map_data(__tgt_target_data_update_mapper, device, count, bases, begins, sizes, types);
}

int rex_is_contiguous(int64_t element_size, int depth, const rex_axis *dimensions) {
  for (int64_t size = element_size; depth--; size *= dimensions[depth].length)
    if (dimensions[depth].length != 1 && dimensions[depth].step != size) return 0;
  return 1;
}

void rex_update_pieces(int64_t device, void *first, int64_t type, int64_t element_size, int depth,
                       const rex_axis *dimensions) {
  if (rex_is_contiguous(element_size, depth, dimensions)) {
    int64_t size = element_size;
    while (depth--) size *= dimensions[depth].length;
    return rex_update_data(device, 1, &first, &first, &size, &type);
  }
  for (int64_t i = 0; i < dimensions->length; i++)
    rex_update_pieces(device, static_cast<char *>(first) + i * dimensions->step, type,
                      element_size, depth - 1, dimensions + 1);
}

// Whether each written range will have a mapping that no other used range shares. All addresses of
// one mapping move by the same distance, so two that are present and move differently are apart.
// Otherwise only a range of this launch could join them.
int rex_are_disjoint(int64_t device, int count, const rex_range *ranges) {
  const int most_ranges = 64;
  if (count > most_ranges || !rex_is_device(device)) return 0;
  int number = rex_resolve_device(device);
  bool is_present[most_ranges];
  uintptr_t distance[most_ranges];
  for (int i = 0; i < count; i++) {
    void *mapped = ranges[i].use ? omp_get_mapped_ptr(ranges[i].begin, number) : nullptr;
    // A bare pointer may also find the mapping of a section that starts beyond it.
    if (ranges[i].use && !mapped && !ranges[i].size) return 0;
    is_present[i] = mapped;
    distance[i] = to_number(mapped) - to_number(ranges[i].begin);
  }
  for (int i = 0; i < count; i++)
    for (int j = 0; ranges[i].use == REX_WRITTEN && j < count; j++) {
      if (j == i || ranges[j].use == REX_UNUSED) continue;
      if (is_present[i] && is_present[j]) {
        if (distance[i] == distance[j]) return 0;
        continue;
      }
      for (int k = 0; k < count; k++)
        if (touch(ranges[k], ranges[i]) && touch(ranges[k], ranges[j])) return 0;
    }
  return 1;
}
}
