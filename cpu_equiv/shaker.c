/* Preloaded into every test program, to bring out in a few runs what chance would show in many.

   - LAYERS_SHAKE=SEED delays threads at random where they print or take work.
   - LAYERS_SKEW=SEED makes the clocks jump, so that every line with a timer changes.
   - time() starts from a fixed date, so that srand(time(0)) gives each build the same data.
   - Fresh device memory is filled with a pattern, so that a missing copy can't pass as zeros.
   - Running out of memory aborts, so that two builds which both give up don't count as agreeing. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { POISON = 0xA5, EARLY_CALLS = 16, MAX_DELAYS = 40, FIXED_DATE = 1700000000 };
#define ABSURD_SIZE ((size_t)1 << 46) /* A program that asks for this much expects a refusal. */

struct range {
  uintptr_t start, size;
};

static unsigned shake_seed, skew_seed;
static struct range libomp, libomptarget;

static int note_runtime(struct dl_phdr_info *module, size_t size, void *unused) {
  const char *slash = strrchr(module->dlpi_name, '/'), *name = slash ? slash + 1 : "";
  struct range *range = !strncmp(name, "libomptarget.", 13) ? &libomptarget
                        : !strncmp(name, "libomp.", 7) || !strncmp(name, "libgomp.", 8) ? &libomp
                                                                                         : NULL;
  for (const ElfW(Phdr) *part = module->dlpi_phdr;
       range && part < module->dlpi_phdr + module->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD && part->p_flags & PF_X)
      *range = (struct range){module->dlpi_addr + part->p_vaddr, part->p_memsz};
  return 0;
}

__attribute__((constructor)) static void start(void) {
  const char *shake = getenv("LAYERS_SHAKE"), *skew = getenv("LAYERS_SKEW");
  shake_seed = shake ? atoi(shake) : 0;
  skew_seed = skew ? atoi(skew) : 0;
  dl_iterate_phdr(note_runtime, NULL);
}

#define CALLED_FROM(range) ((uintptr_t)__builtin_return_address(0) - range.start < range.size)
#define FIND_REAL(name)                                                                           \
  static __typeof__(name) *real;                                                                  \
  if (!real) real = dlsym(RTLD_NEXT, #name)

static unsigned draw(unsigned seed) {
  static uint64_t draws;
  uint64_t bits = (__atomic_add_fetch(&draws, 1, __ATOMIC_RELAXED) << 20) + seed;
  for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15;
  return bits >> 32;
}

/* Threads */

static void delay(void) {
  static __thread unsigned calls, delays;
  if (!shake_seed || delays == MAX_DELAYS) return;
  /* Often at first and then ever more rarely, so that a long run is shaken to its end. */
  if (draw(shake_seed) % (2 + calls++ / EARLY_CALLS * 4)) return;
  delays++;
  /* On a busy machine only the longest delays outlast the waking of another thread. */
  usleep(draw(shake_seed) % (250 << shake_seed % 3 * 2));
}

/* These take up to ten integers or pointers, so one signature forwards them all. */
#define DELAYED(name)                                                                             \
  long delayed_##name(long, long, long, long, long, long, long, long, long, long) __asm__(#name); \
  long delayed_##name(long a, long b, long c, long d, long e, long f, long g, long h, long i,     \
                      long j) {                                                                   \
    static __typeof__(delayed_##name) *real;                                                      \
    if (!real) real = dlsym(RTLD_NEXT, #name);                                                    \
    if (!CALLED_FROM(libomp)) delay();                                                            \
    return real(a, b, c, d, e, f, g, h, i, j);                                                    \
  }
DELAYED(puts) DELAYED(putchar) DELAYED(fputs) DELAYED(fputc) DELAYED(putc) DELAYED(fwrite)
DELAYED(omp_get_thread_num) DELAYED(omp_set_lock)
DELAYED(__kmpc_single) DELAYED(__kmpc_critical) DELAYED(__kmpc_omp_task)
DELAYED(__kmpc_for_static_init_4) DELAYED(__kmpc_for_static_init_4u)
DELAYED(__kmpc_for_static_init_8) DELAYED(__kmpc_for_static_init_8u)
DELAYED(__kmpc_dispatch_next_4) DELAYED(__kmpc_dispatch_next_4u)
DELAYED(__kmpc_dispatch_next_8) DELAYED(__kmpc_dispatch_next_8u)
DELAYED(GOMP_single_start) DELAYED(GOMP_critical_start) DELAYED(GOMP_critical_name_start)
DELAYED(GOMP_task) DELAYED(GOMP_sections_next) DELAYED(GOMP_loop_nonmonotonic_dynamic_next)
DELAYED(GOMP_loop_nonmonotonic_guided_next)

/* libomp's work stealing always leaves thread 0 the first iteration, which would then look
   stable. So later runs deal the chunks from one queue, which every dynamic schedule allows. */
enum { FIRST_QUEUED_SEED = 4, MONOTONIC = 1 << 29, NONMONOTONIC = 1 << 30 };
#define QUEUED(name)                                                                              \
  void name(void *place, int thread, int kind, long lower, long upper, long step, long chunk) {   \
    FIND_REAL(name);                                                                              \
    if (shake_seed >= FIRST_QUEUED_SEED) kind = (kind & ~NONMONOTONIC) | MONOTONIC;               \
    real(place, thread, kind, lower, upper, step, chunk);                                         \
  }
QUEUED(__kmpc_dispatch_init_4) QUEUED(__kmpc_dispatch_init_4u)
QUEUED(__kmpc_dispatch_init_8) QUEUED(__kmpc_dispatch_init_8u)

/* Declared here, since <stdio.h> may define these inline. */
extern void *stdout;
int vfprintf(void *, const char *, va_list);

#define PRINT_TO(stream)                                                                          \
  va_list arguments;                                                                              \
  va_start(arguments, format);                                                                    \
  delay();                                                                                        \
  int length = vfprintf(stream, format, arguments);                                               \
  va_end(arguments);                                                                              \
  return length
int printf(const char *format, ...) { PRINT_TO(stdout); }
int fprintf(void *stream, const char *format, ...) { PRINT_TO(stream); }
int __printf_chk(int flag, const char *format, ...) { PRINT_TO(stdout); }
int __fprintf_chk(void *stream, int flag, const char *format, ...) { PRINT_TO(stream); }

/* Clocks. The runtimes keep the true ones. */

/* Microseconds to add. Each reading is later than the last by up to 100 seconds, and the first
   by years, so that even a date changes by more than rounding could explain. */
static int64_t skew(void) {
  static int64_t total = 100000000000000;
  if (!skew_seed) return 0;
  return __atomic_add_fetch(&total, 1000000 + draw(skew_seed) % 99000000, __ATOMIC_RELAXED);
}

static void skew_timeval(struct timeval *reading) {
  int64_t microseconds = reading->tv_usec + skew();
  reading->tv_sec += microseconds / 1000000;
  reading->tv_usec = microseconds % 1000000;
}

int clock_gettime(clockid_t clock, struct timespec *reading) {
  FIND_REAL(clock_gettime);
  int status = real(clock, reading);
  if (status || CALLED_FROM(libomp) || CALLED_FROM(libomptarget)) return status;
  int64_t nanoseconds = reading->tv_nsec + skew() * 1000;
  reading->tv_sec += nanoseconds / 1000000000;
  reading->tv_nsec = nanoseconds % 1000000000;
  return 0;
}

int timespec_get(struct timespec *reading, int base) {
  return base == TIME_UTC && !clock_gettime(CLOCK_REALTIME, reading) ? base : 0;
}

int gettimeofday(struct timeval *restrict reading, void *restrict zone) {
  FIND_REAL(gettimeofday);
  struct timeval *volatile given = reading; /* It may be null, whatever the header promises. */
  int status = real(reading, zone);
  if (!status && given && !CALLED_FROM(libomp)) skew_timeval(reading);
  return status;
}

int getrusage(__rusage_who_t who, struct rusage *usage) {
  FIND_REAL(getrusage);
  int status = real(who, usage);
  if (!status && !CALLED_FROM(libomp)) {
    skew_timeval(&usage->ru_utime);
    skew_timeval(&usage->ru_stime);
  }
  return status;
}

clock_t clock(void) {
  FIND_REAL(clock);
  return real() + skew();
}

double omp_get_wtime(void) {
  FIND_REAL(omp_get_wtime);
  return real() + skew() / 1e6;
}

time_t time(time_t *result) {
  static int64_t first;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (!first) first = milliseconds;
  time_t date = FIXED_DATE + (milliseconds - first) / 1000;
  return result ? *result = date : date;
}

/* Memory */

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static void *require_memory(void *memory, size_t size) {
  static const char message[] = "layers: the program went over its limit on memory\n";
  if (memory || !size || size >= ABSURD_SIZE) return memory;
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  abort();
}

void *malloc(size_t size) {
  void *memory = require_memory(__libc_malloc(size), size);
  return memory && CALLED_FROM(libomptarget) ? memset(memory, POISON, size) : memory;
}

void *calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) size = ABSURD_SIZE;
  return require_memory(__libc_calloc(count, each), size);
}

void *realloc(void *memory, size_t size) {
  return require_memory(__libc_realloc(memory, size), size);
}
