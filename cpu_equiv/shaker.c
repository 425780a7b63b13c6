/* Preloaded into every test program, to bring out in a few runs what chance would show in many.

   - LAYERS_SHAKE=SEED delays threads at random where they print or take work.
   - LAYERS_SKEW=SEED makes the clocks jump and the machine's figures move, so that every line
     that shows one changes.
   - time() starts from a fixed date, so that srand(time(0)) gives each build the same data.
   - Fresh device memory is filled with a pattern, so that a missing copy can't pass as zeros.
   - The main thread gets a large stack, since with OpenMP a Fortran compiler puts its arrays there.
   - Running out of memory aborts, so that two builds which both give up don't count as agreeing. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { POISON = 0xA5, EARLY_CALLS = 16, MAX_DELAYS = 40, MAX_RAISES = 64, FIXED_DATE = 1700000000 };
#define ABSURD_SIZE ((size_t)1 << 46) /* A program that asks for this much expects a refusal. */

#define MAIN_STACK_SIZE ((rlim_t)512 << 20)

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

/* The C library has sized other threads' stacks by now, so only the main thread's grows. */
static void enlarge_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) || limit.rlim_cur >= MAIN_STACK_SIZE) return;
  limit.rlim_cur = limit.rlim_max < MAIN_STACK_SIZE ? limit.rlim_max : MAIN_STACK_SIZE;
  setrlimit(RLIMIT_STACK, &limit);
}

__attribute__((constructor)) static void start(void) {
  enlarge_stack();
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
  int error = errno; /* The program may be about to print it. */
  /* On a busy machine only the longest delays outlast the waking of another thread. */
  usleep(draw(shake_seed) % (250 << shake_seed % 3 * 2));
  errno = error;
}

/* Each has its true signature. A tail call with more arguments than the caller passed would write
   stale words back over the caller's stack, where another thread may be at work. */
#define DELAYED(result, name, parameters, ...)                                                    \
  result delayed_##name parameters __asm__(#name);                                                \
  result delayed_##name parameters {                                                              \
    static result (*real) parameters;                                                             \
    if (!real) real = dlsym(RTLD_NEXT, #name);                                                    \
    if (!CALLED_FROM(libomp)) delay();                                                            \
    return real(__VA_ARGS__);                                                                     \
  }
DELAYED(int, puts, (const char *text), text)
DELAYED(int, putchar, (int letter), letter)
DELAYED(int, fputs, (const char *text, void *stream), text, stream)
DELAYED(int, fputc, (int letter, void *stream), letter, stream)
DELAYED(int, putc, (int letter, void *stream), letter, stream)
DELAYED(size_t, fwrite, (const void *data, size_t size, size_t count, void *stream), data, size,
        count, stream)
DELAYED(void, _gfortran_st_write, (void *statement), statement)
DELAYED(int, omp_get_thread_num, (void))
DELAYED(int, omp_get_thread_num_, (void))
DELAYED(void, omp_set_lock, (void *lock), lock)
DELAYED(void, omp_set_lock_, (void *lock), lock)

DELAYED(int32_t, __kmpc_single, (void *place, int32_t thread), place, thread)
DELAYED(void, __kmpc_critical, (void *place, int32_t thread, void *lock), place, thread, lock)
DELAYED(int32_t, __kmpc_omp_task, (void *place, int32_t thread, void *task), place, thread, task)
#define DELAYED_LOOP(suffix, step_type)                                                           \
  DELAYED(void, __kmpc_for_static_init_##suffix,                                                  \
          (void *place, int32_t thread, int32_t kind, void *last, void *lower, void *upper,       \
           void *stride, step_type step, step_type chunk),                                        \
          place, thread, kind, last, lower, upper, stride, step, chunk)                           \
  DELAYED(int, __kmpc_dispatch_next_##suffix,                                                     \
          (void *place, int32_t thread, void *last, void *lower, void *upper, void *stride),      \
          place, thread, last, lower, upper, stride)
DELAYED_LOOP(4, int32_t) DELAYED_LOOP(4u, int32_t) DELAYED_LOOP(8, int64_t) DELAYED_LOOP(8u, int64_t)

DELAYED(_Bool, GOMP_single_start, (void))
DELAYED(void, GOMP_critical_start, (void))
DELAYED(void, GOMP_critical_name_start, (void **lock), lock)
DELAYED(unsigned, GOMP_sections_next, (void))
DELAYED(_Bool, GOMP_loop_nonmonotonic_dynamic_next, (long *from, long *to), from, to)
DELAYED(_Bool, GOMP_loop_nonmonotonic_guided_next, (long *from, long *to), from, to)

/* GCC's releases pass it seven to ten arguments, so it must make no tail call. */
void GOMP_task(void *body, void *data, void *copy, long size, long alignment, _Bool condition,
               unsigned flags, void **depend, int priority, void *detach) {
  FIND_REAL(GOMP_task);
  if (!CALLED_FROM(libomp)) delay();
  real(body, data, copy, size, alignment, condition, flags, depend, priority, detach);
  __asm__ volatile("");
}

/* libomp's work stealing always leaves thread 0 the first iteration, which would then look
   stable. So later runs deal the chunks from one queue, which every dynamic schedule allows. */
enum { FIRST_QUEUED_SEED = 4, MONOTONIC = 1 << 29, NONMONOTONIC = 1 << 30 };
#define QUEUED(name, bound_type, step_type)                                                       \
  void name(void *place, int32_t thread, int32_t kind, bound_type lower, bound_type upper,        \
            step_type step, step_type chunk) {                                                    \
    FIND_REAL(name);                                                                              \
    if (shake_seed >= FIRST_QUEUED_SEED) kind = (kind & ~NONMONOTONIC) | MONOTONIC;               \
    real(place, thread, kind, lower, upper, step, chunk);                                         \
  }
QUEUED(__kmpc_dispatch_init_4, int32_t, int32_t) QUEUED(__kmpc_dispatch_init_4u, uint32_t, int32_t)
QUEUED(__kmpc_dispatch_init_8, int64_t, int64_t) QUEUED(__kmpc_dispatch_init_8u, uint64_t, int64_t)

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
    if (skew_seed) usage->ru_maxrss += 1000 * (1 + draw(skew_seed) % 1000);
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

double omp_get_wtime_(void) { return omp_get_wtime(); }

time_t time(time_t *result) {
  static int64_t first;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (!first) first = milliseconds;
  time_t date = FIXED_DATE + (milliseconds - first) / 1000;
  return result ? *result = date : date;
}

/* The machine's figures, which may change too slowly for a few runs to show it. */

static unsigned jolt(void) { return skew_seed ? 1000 + draw(skew_seed) % 100000 : 0; }

int sysinfo(struct sysinfo *machine) {
  FIND_REAL(sysinfo);
  int status = real(machine);
  if (status || CALLED_FROM(libomp)) return status;
  machine->uptime += 1000L * jolt();
  for (int i = 0; i < 3; i++) machine->loads[i] += 1000L * jolt();
  machine->freeram += (unsigned long)jolt() << 20;
  machine->bufferram += (unsigned long)jolt() << 20;
  machine->sharedram += (unsigned long)jolt() << 20;
  machine->freeswap += (unsigned long)jolt() << 20;
  machine->procs += jolt();
  return 0;
}

int getloadavg(double loads[], int count) {
  FIND_REAL(getloadavg);
  int filled = real(loads, count);
  for (int i = 0; i < filled && !CALLED_FROM(libomp); i++) loads[i] += jolt() / 7.0;
  return filled;
}

/* A file of /proc is opened as a copy whose digits are changed. Otherwise this returns -1. */
static int copy_jolted(const char *path) {
  char text[1 << 13];
  int file = skew_seed && path && !strncmp(path, "/proc/", 6) ? open(path, O_RDONLY) : -1;
  if (file < 0) return -1;
  ssize_t length = read(file, text, sizeof text);
  close(file);
  for (ssize_t i = 0; i < length; i++)
    if (text[i] >= '0' && text[i] <= '9') text[i] = '0' + (text[i] - '0' + skew_seed) % 10;
  int copy = length > 0 ? memfd_create("jolted", 0) : -1;
  return copy >= 0 && pwrite(copy, text, length, 0) == length ? copy : -1;
}

void *fdopen(int, const char *);
#define JOLTED(name)                                                                              \
  void *name(const char *path, const char *mode) {                                                \
    FIND_REAL(name);                                                                              \
    int copy = *mode == 'r' && !CALLED_FROM(libomp) ? copy_jolted(path) : -1;                     \
    return copy < 0 ? real(path, mode) : fdopen(copy, "r");                                       \
  }
JOLTED(fopen) JOLTED(fopen64)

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

/* The stacks of threads count against the limit, but a team of thousands is no runaway. */
int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*body)(void *), void *restrict data) {
  FIND_REAL(pthread_create);
  static int raises;
  struct rlimit limit;
  int error = real(thread, attributes, body, data);
  if (error != EAGAIN || raises++ >= MAX_RAISES || getrlimit(RLIMIT_DATA, &limit)) return error;
  limit.rlim_cur += limit.rlim_cur == RLIM_INFINITY ? 0 : (rlim_t)4 << 30;
  return setrlimit(RLIMIT_DATA, &limit) ? error : real(thread, attributes, body, data);
}

void *calloc(size_t count, size_t each) {
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) size = ABSURD_SIZE;
  return require_memory(__libc_calloc(count, each), size);
}

void *realloc(void *memory, size_t size) {
  return require_memory(__libc_realloc(memory, size), size);
}
