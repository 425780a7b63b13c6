/* Hold the thread that starts the device, and the CUDA driver's own threads, on the core that
 * $LAYERS_CORE names. Where they may wander, a launch costs more, and its cost has two modes.
 *
 * Any other thread or forked process gets all the cores, and the program is told that it has them
 * all. Included by probe.c. */
#include <sched.h>

static int pinned_core = -1;
static cpu_set_t all_cores, one_core;

static int is_pinned(const cpu_set_t *cores) {
  return pinned_core >= 0 && CPU_EQUAL(cores, &one_core);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores) {
  int status = NEXT(sched_getaffinity)(process, size, cores);
  int is_own = !process || process == getpid();
  if (!status && is_own && size >= sizeof all_cores && is_pinned(cores)) *cores = all_cores;
  return status;
}

/* Give the calling thread all the cores if it is held, and say whether it was. */
static int release_thread(void) {
  cpu_set_t cores;
  if (NEXT(sched_getaffinity)(0, sizeof cores, &cores) || !is_pinned(&cores)) return 0;
  return !sched_setaffinity(0, sizeof all_cores, &all_cores);
}

static void release_child(void) { release_thread(); }

static int belongs_to_driver(void *function) {
  Dl_info found;
  return dladdr(function, &found) && strstr(found.dli_fname, "libcuda.so");
}

/* A new thread inherits the cores of the one that starts it. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
  int was_pinned = pinned_core >= 0 && !belongs_to_driver(run) && release_thread();
  int status = NEXT(pthread_create)(thread, attributes, run, argument);
  if (was_pinned) sched_setaffinity(0, sizeof one_core, &one_core);
  return status;
}

static void pin_thread(void) {
  const char *core = getenv("LAYERS_CORE");
  if (!core || sched_getaffinity(0, sizeof all_cores, &all_cores)) return;
  CPU_SET(atoi(core), &one_core);
  if (!CPU_ISSET(atoi(core), &all_cores)) return;
  if (!sched_setaffinity(0, sizeof one_core, &one_core)) pinned_core = atoi(core);
  pthread_atfork(NULL, NULL, release_child);
}

/* libomp asks the kernel for the cores once, past the wrapper above, so let it ask now. Under
 * OMP_PROC_BIND it then places this thread itself, and that choice stands. */
static void show_cores_to_libomp(void) {
  int (*count_processors)(void) = dlsym(RTLD_DEFAULT, "omp_get_num_procs");
  if (!count_processors || !release_thread()) return;
  count_processors();
  cpu_set_t cores;
  if (!NEXT(sched_getaffinity)(0, sizeof cores, &cores) && CPU_EQUAL(&cores, &all_cores))
    sched_setaffinity(0, sizeof one_core, &one_core);
  else
    pinned_core = -1;
}
