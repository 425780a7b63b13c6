/* An OMPT tool that stands before Archer, and makes a team's threads take turns.

   ThreadSanitizer sees a race only between threads that both did the work. Left alone, one thread
   often takes every chunk or task of a small program before another has woken. So a thread that
   takes work waits until another has made a step. The waiting is invisible to ThreadSanitizer, and
   so orders nothing. LAYERS_ARCHER names Archer's library. */
#define _GNU_SOURCE
#include "log.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  NAP_MICROSECONDS = 100,
  NAPS_FOR_A_TURN = 40,
  NAPS_FOR_A_TEAM = 2000, /* On a busy machine a new thread is long in coming. */
  TURNS_IN_A_REGION = 12,
  NAPS_IN_A_RUN = 4000,
};

static ompt_function_lookup_t look_up;
static ompt_set_callback_t set_callback;
static ompt_start_tool_result_t *archer;
static ompt_callback_implicit_task_t archer_implicit_task;
static ompt_callback_task_schedule_t archer_task_schedule;
static ompt_callback_sync_region_t archer_sync_region;

static unsigned steps, arrivals;
static __thread unsigned turns, naps;
static __thread int has_company;

static unsigned add_one(unsigned *counter) {
  return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
}

static void wait_for(const unsigned *counter, unsigned value, unsigned most_naps) {
  const struct timespec nap = {0, NAP_MICROSECONDS * 1000};
  while (__atomic_load_n(counter, __ATOMIC_RELAXED) < value && most_naps-- && naps < NAPS_IN_A_RUN) {
    naps++;
    syscall(SYS_nanosleep, &nap, NULL); /* Past ThreadSanitizer's interceptor. */
  }
}

static void give_turn(void) {
  unsigned own = add_one(&steps);
  if (has_company && turns++ < TURNS_IN_A_REGION) wait_for(&steps, own + 1, NAPS_FOR_A_TURN);
}

/* The threads of an outermost team start together. */
static void gather_team(unsigned team) {
  static unsigned gatherings;
  unsigned earlier = __atomic_load_n(&gatherings, __ATOMIC_RELAXED);
  if (add_one(&arrivals) < team) {
    wait_for(&gatherings, earlier + 1, NAPS_FOR_A_TEAM);
  } else {
    __atomic_store_n(&arrivals, 0, __ATOMIC_RELAXED);
    add_one(&gatherings);
  }
}

static void note_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                               ompt_data_t *task, unsigned team, unsigned index, int flags) {
  static int (*get_level)(void);
  archer_implicit_task(endpoint, parallel, task, team, index, flags);
  if (endpoint != ompt_scope_begin || flags & ompt_task_initial || team < 2) return;
  if (!get_level) get_level = dlsym(RTLD_DEFAULT, "omp_get_active_level");
  has_company = 1;
  turns = 0;
  if (get_level && get_level() == 1) gather_team(team);
}

static void note_chunk(ompt_data_t *parallel, ompt_data_t *task, ompt_dispatch_t kind,
                       ompt_data_t instance) {
  give_turn();
}

static void note_task_switch(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
  archer_task_schedule(prior, status, next);
  if (status == ompt_task_switch) give_turn();
}

static void note_barrier(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                         ompt_data_t *parallel, ompt_data_t *task, const void *code) {
  archer_sync_region(kind, endpoint, parallel, task, code);
  add_one(&steps);
}

static ompt_set_result_t set_archers_callback(ompt_callbacks_t event, ompt_callback_t callback) {
  if (event == ompt_callback_implicit_task) {
    archer_implicit_task = (ompt_callback_implicit_task_t)callback;
    callback = (ompt_callback_t)note_implicit_task;
  } else if (event == ompt_callback_task_schedule) {
    archer_task_schedule = (ompt_callback_task_schedule_t)callback;
    callback = (ompt_callback_t)note_task_switch;
  } else if (event == ompt_callback_sync_region) {
    archer_sync_region = (ompt_callback_sync_region_t)callback;
    callback = (ompt_callback_t)note_barrier;
  }
  return set_callback(event, callback);
}

static ompt_interface_fn_t look_up_for_archer(const char *name) {
  if (!strcmp(name, "ompt_set_callback")) return (ompt_interface_fn_t)set_archers_callback;
  return look_up(name);
}

static int initialise(ompt_function_lookup_t runtime, int initial_device, ompt_data_t *tool) {
  look_up = runtime;
  set_callback = (ompt_set_callback_t)look_up("ompt_set_callback");
  set_callback(ompt_callback_dispatch, (ompt_callback_t)note_chunk);
  return archer->initialize(look_up_for_archer, initial_device, &archer->tool_data);
}

static void finalise(ompt_data_t *tool) { archer->finalize(&archer->tool_data); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialise, finalise};
  void *library = dlopen(getenv("LAYERS_ARCHER"), RTLD_LAZY);
  __typeof__(ompt_start_tool) *start = library ? dlsym(library, "ompt_start_tool") : NULL;
  archer = start ? start(version, runtime) : NULL;
  if (!archer || !open_log()) return NULL;
  write_line("started"); /* Without Archer, every barrier looks like a race. */
  return &tool;
}
