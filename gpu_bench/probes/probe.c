/* Preloaded into every run of either side, to note what the contract asks about: the libraries
 * that were loaded, each kernel's requested geometry, and when the device was initialised relative
 * to the program's own clock reads. It costs two clock reads for each call into libomptarget.
 *
 * A process appends one line of JSON (`ProbeRecord` in runner/record.py) to $LAYERS_PROBE_FILE. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "json.h"

#define MAX_KERNELS 4096
#define MAX_IMAGES 64
#define KEPT_READS 32 /* The first so many clock reads are kept, and the last. */
#define WIDEST_BLOCK 1024

/* The function that a wrapper hides, looked up once. */
#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static __typeof__(name) *next;                                                                 \
    next ? next : (next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name));                            \
  })

#include "pinning.h"

struct entries {
  char *begin, *end;
};

struct description {
  int32_t image_count;
  void *images;
  struct entries entries;
};

struct packet {
  uint32_t version, count;
  void *arrays[6];
  uint64_t trips, flags;
  int32_t teams[3], threads[3];
};

static struct kernel {
  void *id;
  long launches;
  double seconds;
  struct range teams, threads;
} kernels[MAX_KERNELS];

static struct clock_read {
  int clock;
  double value, at;
} reads[2 * KEPT_READS];

static struct entries registered[MAX_IMAGES];
static struct {
  uintptr_t begin, end;
} program_code[16];

static int kernel_count, image_count, code_count, in_main, failed_launches;
static long read_count;
static double main_began, init_began, init_ended, data_seconds, last_activity;
static pid_t owner;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int depth; /* Old entry points call newer ones, which must not count again. */

static double now(void) {
  struct timespec time;
  NEXT(clock_gettime)(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

/* The program's clock reads */

enum { CLOCK_FUNCTION = -1, TIME_OF_DAY = -2, OPENMP_TIME = -3 };

static void note_read(void *caller, int clock, double value) {
  for (int i = 0; i < code_count && in_main && !depth; i++) {
    if ((uintptr_t)caller < program_code[i].begin || (uintptr_t)caller >= program_code[i].end)
      continue;
    pthread_mutex_lock(&lock);
    long slot = read_count < KEPT_READS ? read_count : KEPT_READS + read_count % KEPT_READS;
    last_activity = now();
    reads[slot] = (struct clock_read){clock, value, last_activity};
    read_count++;
    pthread_mutex_unlock(&lock);
  }
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int status = NEXT(clock_gettime)(clock, time);
  if (!status) note_read(__builtin_return_address(0), clock, time->tv_sec + time->tv_nsec * 1e-9);
  return status;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  int status = NEXT(gettimeofday)(time, zone);
  struct timeval *volatile given = time; /* It may be null, whatever the header declares. */
  if (!status && given)
    note_read(__builtin_return_address(0), TIME_OF_DAY, time->tv_sec + time->tv_usec * 1e-6);
  return status;
}

int timespec_get(struct timespec *time, int base) {
  int found = NEXT(timespec_get)(time, base);
  if (found)
    note_read(__builtin_return_address(0), TIME_OF_DAY, time->tv_sec + time->tv_nsec * 1e-9);
  return found;
}

clock_t clock(void) {
  clock_t ticks = NEXT(clock)();
  note_read(__builtin_return_address(0), CLOCK_FUNCTION, (double)ticks / CLOCKS_PER_SEC);
  return ticks;
}

double omp_get_wtime(void) {
  double seconds = NEXT(omp_get_wtime)();
  note_read(__builtin_return_address(0), OPENMP_TIME, seconds);
  return seconds;
}

/* std::chrono reads the clock from libstdc++, so that counts as the program's code. */
static int note_code(struct dl_phdr_info *object, size_t size, void *unused) {
  if (*object->dlpi_name && !strstr(object->dlpi_name, "/libstdc++")) return 0;
  for (int i = 0; i < object->dlpi_phnum && code_count < 16; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
    program_code[code_count].begin = object->dlpi_addr + segment->p_vaddr;
    program_code[code_count++].end = object->dlpi_addr + segment->p_vaddr + segment->p_memsz;
  }
  return 0;
}

/* Data movement and launches */

static double enter_runtime(void) { return depth++ ? 0 : now(); }

static void leave_data_call(double began) {
  if (--depth) return;
  pthread_mutex_lock(&lock);
  last_activity = now();
  data_seconds += last_activity - began;
  pthread_mutex_unlock(&lock);
}

static int leave_launch(int status, double began, void *id, int32_t teams, int32_t threads) {
  if (--depth) return status;
  pthread_mutex_lock(&lock);
  last_activity = now();
  failed_launches += status != 0;
  int index = 0;
  while (index < kernel_count && kernels[index].id != id) index++;
  if (index < MAX_KERNELS) {
    struct kernel *kernel = &kernels[index];
    kernel_count += index == kernel_count;
    kernel->id = id;
    kernel->seconds += last_activity - began;
    /* Zero is "the default". No GPU takes a wider block, so wider requests are all alike. */
    widen(&kernel->teams, kernel->launches, teams < 0 ? 0 : teams);
    widen(&kernel->threads, kernel->launches++,
          threads < 0 ? 0 : threads > WIDEST_BLOCK ? WIDEST_BLOCK : threads);
  }
  pthread_mutex_unlock(&lock);
  return status;
}

#define MAP_PARAMETERS int32_t count, void *bases, void *begins, void *sizes, void *types
#define MAP_ARGUMENTS count, bases, begins, sizes, types

#define WRAP_DATA_CALL(name)                                                                       \
  void name(int64_t device, MAP_PARAMETERS) {                                                      \
    double began = enter_runtime();                                                                \
    NEXT(name)(device, MAP_ARGUMENTS);                                                             \
    leave_data_call(began);                                                                        \
  }                                                                                                \
  void name##_mapper(void *place, int64_t device, MAP_PARAMETERS, void *names, void *mappers) {    \
    double began = enter_runtime();                                                                \
    NEXT(name##_mapper)(place, device, MAP_ARGUMENTS, names, mappers);                             \
    leave_data_call(began);                                                                        \
  }

WRAP_DATA_CALL(__tgt_target_data_begin)
WRAP_DATA_CALL(__tgt_target_data_end)
WRAP_DATA_CALL(__tgt_target_data_update)

int __tgt_target_kernel(void *place, int64_t device, int32_t teams, int32_t threads, void *id,
                        struct packet *packet) {
  /* From version 2 on, the runtime obeys the packet and not the two arguments. */
  int32_t asked_teams = packet->version >= 2 ? packet->teams[0] : teams;
  int32_t asked_threads = packet->version >= 2 ? packet->threads[0] : threads;
  double began = enter_runtime();
  int status = NEXT(__tgt_target_kernel)(place, device, teams, threads, id, packet);
  return leave_launch(status, began, id, asked_teams, asked_threads);
}

int __tgt_target_teams(int64_t device, void *id, MAP_PARAMETERS, int32_t teams, int32_t threads) {
  double began = enter_runtime();
  int status = NEXT(__tgt_target_teams)(device, id, MAP_ARGUMENTS, teams, threads);
  return leave_launch(status, began, id, teams, threads);
}

int __tgt_target_teams_mapper(void *place, int64_t device, void *id, MAP_PARAMETERS, void *names,
                              void *mappers, int32_t teams, int32_t threads) {
  double began = enter_runtime();
  int status = NEXT(__tgt_target_teams_mapper)(place, device, id, MAP_ARGUMENTS, names, mappers,
                                               teams, threads);
  return leave_launch(status, began, id, teams, threads);
}

/* Initialisation */

/* libomptarget loads an image at the device's first use. One side may pay that before its timer
 * and the other inside, so an empty update makes it part of registration for both. */
static void load_images(void) {
  int (*count_devices)(void) = dlsym(RTLD_DEFAULT, "omp_get_num_devices");
  if (count_devices && count_devices() > 0)
    NEXT(__tgt_target_data_update_mapper)(NULL, -1, 0, NULL, NULL, NULL, NULL, NULL, NULL);
}

void __tgt_register_lib(struct description *description) {
  double began = enter_runtime();
  if (!image_count) pin_thread();
  NEXT(__tgt_register_lib)(description);
  if (!image_count) show_cores_to_libomp();
  if (in_main) load_images();
  depth--;
  if (!image_count) init_began = began;
  if (image_count < MAX_IMAGES) registered[image_count++] = description->entries;
  last_activity = init_ended = now();
}

static int (*program_main)(int, char **, char **);

static int enter_main(int argc, char **argv, char **environment) {
  if (image_count) {
    load_images();
    init_ended = now();
  }
  dl_iterate_phdr(note_code, NULL);
  owner = getpid();
  last_activity = main_began = now();
  in_main = 1;
  int status = program_main(argc, argv, environment);
  in_main = 0; /* Clock reads in exit handlers are part of the exit. */
  return status;
}

void exit(int status) {
  in_main = 0;
  NEXT(exit)(status);
  __builtin_unreachable();
}

int __libc_start_main(int (*main)(int, char **, char **), int argc, char **argv, void *init,
                      void *fini, void *loader_fini, void *stack_end) {
  program_main = main;
  return NEXT(__libc_start_main)(enter_main, argc, argv, init, fini, loader_fini, stack_end);
}

/* The report */

static const char *find_name(void *id) {
  for (int i = 0; i < image_count; i++) {
    for (char *entry = registered[i].begin; entry < registered[i].end;) {
      /* Since LLVM 20 an entry opens with a zero word and a version, and takes 56 bytes. */
      void **words = (void **)entry;
      int is_new = !words[0] && ((uint16_t *)entry)[4] == 1;
      if (words[2 * is_new] == id) return words[2 * is_new + 1];
      entry += is_new ? 56 : 32;
    }
  }
  return "";
}

static int write_library(struct dl_phdr_info *object, size_t size, void *file) {
  fputs(*object->dlpi_name ? "," : "", file); /* The program itself comes first, unnamed. */
  write_string(file, object->dlpi_name);
  return 0;
}

static void write_kernels(FILE *file) {
  for (int i = 0; i < kernel_count; i++) {
    fprintf(file, "%s{\"name\":", i ? "," : "");
    write_string(file, find_name(kernels[i].id));
    fprintf(file, ",\"launches\":%ld,\"nanoseconds\":%.0f", kernels[i].launches,
            kernels[i].seconds * 1e9);
    write_range(file, "teams", kernels[i].teams);
    write_range(file, "threads", kernels[i].threads);
    fputc('}', file);
  }
}

/* Times are whole nanoseconds, since the program may have set a locale with a decimal comma. */
__attribute__((destructor)) static void write_report(void) {
  const char *path = getenv("LAYERS_PROBE_FILE");
  FILE *file = path && owner == getpid() ? fopen(path, "a") : NULL;
  if (!file) return;
  owner = 0;
  fprintf(file, "{\"main_began\":%.0f", main_began * 1e9);
  if (pinned_core >= 0) fprintf(file, ",\"core\":%d", pinned_core);
  fprintf(file, ",\"init_began\":%.0f,\"init_ended\":%.0f,\"last_activity\":%.0f",
          init_began * 1e9, init_ended * 1e9, last_activity * 1e9);
  fprintf(file, ",\"data_nanoseconds\":%.0f,\"failed_launches\":%d,\"clock_reads\":[",
          data_seconds * 1e9, failed_launches);
  for (int i = 0; i < read_count && i < 2 * KEPT_READS; i++)
    fprintf(file, "%s{\"clock\":%d,\"value\":%.0f,\"at\":%.0f}", i ? "," : "", reads[i].clock,
            reads[i].value * 1e9, reads[i].at * 1e9);
  fputs("],\"kernels\":[", file);
  write_kernels(file);
  fputs("],\"libraries\":[", file);
  dl_iterate_phdr(write_library, file);
  fputs("]}\n", file);
  fclose(file);
}

/* A program may skip its exit handlers to save time. */
void _exit(int status) {
  write_report();
  for (;;) syscall(SYS_exit_group, status);
}

void _Exit(int status) { _exit(status); }
