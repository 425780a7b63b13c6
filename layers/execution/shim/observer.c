/* Sees every kernel launch on its way into libomptarget, when linked before it or preloaded.

   With LAYERS_LAUNCH_LOG set, each launch appends "KERNEL TEAMS THREADS STATUS" to that file.
   KERNEL is the address that identifies the kernel, and STATUS is 0 if it ran on a device. */
#define _GNU_SOURCE
#include "launch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TARGET_PARAM = 0x20, FIRST_VERSION_WITH_GRID = 2, FIRST_VERSION_WITH_HIDDEN_ARGUMENT = 3 };

struct kernel_arguments {
  int32_t version, count;
  void **bases, **pointers;
  int64_t *sizes, *types;
  void **names, **mappers;
  uint64_t trip_count, flags;
  int32_t teams[3], threads[3];
};

static __thread struct layers_launch current;
static __thread int depth; /* The older entry points may call the newer ones. */
static int log_file = -1;

const struct layers_launch *layers_current_launch(void) { return &current; }

__attribute__((constructor)) static void open_log(void) {
  const char *path = getenv("LAYERS_LAUNCH_LOG");
  if (path) log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static void begin(int teams, int threads, int count, const int64_t *types, int hidden) {
  if (depth++) return;
  current = (struct layers_launch){teams, threads, hidden};
  for (int i = 0; i < count; i++) current.arguments += (types[i] & TARGET_PARAM) != 0;
}

static int end(void *kernel, int status) {
  if (--depth || log_file < 0) return status;
  char line[80];
  int length = snprintf(line, sizeof line, "%p %d %d %d\n", kernel, current.teams,
                        current.threads, status);
  if (write(log_file, line, length) != length) abort(); /* A short log would be false evidence. */
  return status;
}

#define FIND_REAL(name)                                                                           \
  static __typeof__(name) *real;                                                                  \
  if (!real) real = dlsym(RTLD_NEXT, #name)

int __tgt_target_kernel(void *location, int64_t device, int32_t teams, int32_t threads,
                        void *kernel, struct kernel_arguments *packet) {
  FIND_REAL(__tgt_target_kernel);
  /* The runtime takes the grid from the packet, whatever the call itself says. */
  int has_grid = packet->version >= FIRST_VERSION_WITH_GRID;
  begin(has_grid ? packet->teams[0] : teams, has_grid ? packet->threads[0] : threads,
        packet->count, packet->types, packet->version >= FIRST_VERSION_WITH_HIDDEN_ARGUMENT);
  if (teams == -1) current.teams = 1; /* No teams construct. */
  return end(kernel, real(location, device, teams, threads, kernel, packet));
}

int __tgt_target_teams(int64_t device, void *kernel, int32_t count, void **bases, void **pointers,
                       int64_t *sizes, int64_t *types, int32_t teams, int32_t threads) {
  FIND_REAL(__tgt_target_teams);
  begin(teams, threads, count, types, 0);
  return end(kernel, real(device, kernel, count, bases, pointers, sizes, types, teams, threads));
}

int __tgt_target(int64_t device, void *kernel, int32_t count, void **bases, void **pointers,
                 int64_t *sizes, int64_t *types) {
  FIND_REAL(__tgt_target);
  begin(1, 0, count, types, 0);
  return end(kernel, real(device, kernel, count, bases, pointers, sizes, types));
}
