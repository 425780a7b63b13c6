/* Preloaded into a side's warm-up run, as an OMPT tool. It counts the copies and allocations that
 * the program asks of libomptarget, on any device, and leaves out the runtime's own.
 *
 * A process appends one line of JSON (`Traffic` in runner/record.py) to $LAYERS_TRAFFIC_FILE. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The numbers and the structure are those of the specification's omp-tools.h. */
enum { CALLBACK_TARGET_DATA_OP = 9, CALLBACK_DEVICE_INITIALIZE = 12 };
enum { ALLOCATION = 1, TO_DEVICE = 2, FROM_DEVICE = 3, ASYNCHRONOUS = 16 };

struct tool {
  int (*initialize)(void *(*lookup)(const char *), int host, void *data);
  void (*finalize)(void *data);
  uint64_t data;
};

static struct {
  atomic_long count, bytes;
} operations[FROM_DEVICE + 1];

static int has_seen_device;

static void note_device(void) { has_seen_device = 1; }

static void note_operation(uint64_t region, uint64_t id, int kind, void *source, int source_device,
                           void *target, int target_device, size_t bytes, const void *caller) {
  kind &= ~ASYNCHRONOUS;
  if (kind > FROM_DEVICE) return;
  operations[kind].count++;
  operations[kind].bytes += bytes;
}

static int initialize(void *(*lookup)(const char *), int host, void *data) {
  int (*set_callback)(int, void *) = lookup("ompt_set_callback");
  set_callback(CALLBACK_DEVICE_INITIALIZE, note_device);
  set_callback(CALLBACK_TARGET_DATA_OP, note_operation);
  return 1;
}

static void finalize(void *data) {}

struct tool *ompt_start_tool(unsigned version, const char *runtime) {
  static struct tool tool = {initialize, finalize};
  return &tool;
}

/* libomptarget reaches the tool through "libomp.so", a name that only development packages have.
 * It gets the libomp that is loaded. This is a tail call, so the caller's search path applies. */
void *dlopen(const char *name, int flags) {
  void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
  return next(name && !strcmp(name, "libomp.so") ? NULL : name, flags);
}

/* A runtime without OMPT reports no device, and then nothing is known. */
__attribute__((destructor)) static void write_report(void) {
  const char *path = getenv("LAYERS_TRAFFIC_FILE");
  FILE *file = path && has_seen_device ? fopen(path, "a") : NULL;
  if (!file) return;
  const char *names[] = {NULL, "allocations", "to_device", "from_device"};
  for (int kind = ALLOCATION; kind <= FROM_DEVICE; kind++)
    fprintf(file, "%c\"%s\":{\"count\":%ld,\"bytes\":%ld}", kind == ALLOCATION ? '{' : ',',
            names[kind], (long)operations[kind].count, (long)operations[kind].bytes);
  fputs("}\n", file);
  fclose(file);
}
