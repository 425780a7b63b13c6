/* An OMPT tool, preloaded, that logs what a program asks of libomp and libomptarget.

   It records what the runtime then did, not the calls, so any lowering can be compared with any
   other. Teams inside a target or teams region are left out: their sizes are the device's choice. */
#define _GNU_SOURCE
#include "device_memory.h"
#include "log.h"
#include "program.h"

#include <omp-tools.h>
#include <sys/syscall.h>

enum { MAX_LINES = 50000 };

struct region {
  unsigned number;
  unsigned outermost; /* The number of the region at level 1 around it. */
  unsigned level;
  unsigned long call;
};

/* One thread's part in a region. The explicit tasks that it creates share it. */
struct member {
  const struct region *region;
  unsigned index, team, loops;
  ompt_work_t work; /* With the next four, the loop that it is in. */
  uint64_t iterations, largest_chunk, chunks;
  unsigned long call;
};

static struct member initial_member; /* Of the main thread, outside any region. */
static unsigned regions, lines;
static int watches_memory;
static __thread int in_target __attribute__((tls_model("initial-exec")));
static __thread int open_constructs __attribute__((tls_model("initial-exec"))); /* For devices. */
static ompt_get_place_num_t get_place;

static int has_room(void) {
  unsigned count = __atomic_add_fetch(&lines, 1, __ATOMIC_RELAXED);
  if (count == MAX_LINES) write_line("full");
  return count < MAX_LINES;
}

/* Teams */

static void begin_region(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                         unsigned requested, int flags, const void *code) {
  const struct member *creator = task ? task->ptr : NULL;
  parallel->ptr = NULL;
  if (!creator || in_target || flags & ompt_parallel_league || lines >= MAX_LINES) return;
  struct region *region = parallel->ptr = malloc(sizeof *region);
  unsigned number = __atomic_add_fetch(&regions, 1, __ATOMIC_RELAXED);
  const struct region *outer = creator->region;
  *region = (struct region){number, outer ? outer->outermost : number,
                            outer ? outer->level + 1 : 1, locate_call(code)};
}

static void note_member(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                        unsigned team, unsigned index, int flags) {
  if (endpoint != ompt_scope_begin) return;
  task->ptr = NULL;
  if (flags & ompt_task_initial) {
    static int has_begun; /* Each team of a league has an initial task too. */
    if (syscall(SYS_gettid) == getpid() && !has_begun++) task->ptr = &initial_member;
    return;
  }
  const struct region *region = parallel ? parallel->ptr : NULL;
  if (!region || !has_room()) return;
  struct member *member = task->ptr = malloc(sizeof *member);
  *member = (struct member){region, index, team};
  write_line("thread %u %u %u %u %u %d %lu", region->outermost, region->number, region->level, team,
             index, get_place(), region->call);
}

static void create_task(ompt_data_t *creator, const ompt_frame_t *frame, ompt_data_t *task,
                        int flags, int has_dependences, const void *code) {
  if (!(flags & ompt_task_taskwait)) task->ptr = creator ? creator->ptr : NULL;
}

/* Loops */

static const char *name_schedule(ompt_work_t work) {
  switch (work) {
  case ompt_work_loop_static: return "static";
  case ompt_work_loop_dynamic: return "dynamic";
  case ompt_work_loop_guided: return "guided";
  case ompt_work_loop:
  case ompt_work_loop_other:
  case ompt_work_sections: return "other";
  default: return NULL;
  }
}

static void note_work(ompt_work_t work, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                      ompt_data_t *task, uint64_t count, const void *code) {
  struct member *member = task ? task->ptr : NULL;
  if (!member || member->team < 2 || in_target || !name_schedule(work)) return;
  if (endpoint == ompt_scope_begin) {
    *member = (struct member){member->region, member->index, member->team, member->loops + 1,
                              work, count, 0, 0, locate_call(code)};
  } else if (member->work && has_room()) {
    write_line("loop %u %u %u %u %u %s %lu %lu %lu %lu", member->region->outermost,
               member->region->number, member->loops, member->team, member->index,
               name_schedule(member->work), member->iterations, member->largest_chunk,
               member->chunks, member->call);
    member->work = 0;
  }
}

static void note_chunk(ompt_data_t *parallel, ompt_data_t *task, ompt_dispatch_t kind,
                       ompt_data_t instance) {
  struct member *member = task ? task->ptr : NULL;
  if (!member || !member->work || kind != ompt_dispatch_ws_loop_chunk) return;
  uint64_t size = ((const ompt_dispatch_chunk_t *)instance.ptr)->iterations;
  if (size > member->largest_chunk) member->largest_chunk = size;
  member->chunks++;
}

/* Devices */

static void note_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                        ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                        const void *code) {
  open_constructs += endpoint == ompt_scope_begin ? 1 : endpoint == ompt_scope_end ? -1 : 0;
  if (kind != ompt_target && kind != ompt_target_nowait) return;
  in_target = endpoint == ompt_scope_begin;
  if (!in_target) return;
  __atomic_add_fetch(&launches, 1, __ATOMIC_RELAXED);
  if (has_room()) write_line("kernel %d", device);
}

/* An attached pointer comes back as a device address, which the runtime then replaces again. */
static int would_change(const char *source, const char *destination, size_t size) {
  for (size_t at = 0; at < size; at++) {
    void *word = NULL;
    if ((uintptr_t)(destination + at) % sizeof word == 0 && size - at >= sizeof word)
      memcpy(&word, source + at, sizeof word);
    if (is_in_arena(word)) at += sizeof word - 1;
    else if (source[at] != destination[at]) return 1;
  }
  return 0;
}

static void note_data(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target,
                      ompt_id_t *id, ompt_target_data_op_t operation, void *source,
                      int source_device, void *destination, int destination_device, size_t size,
                      const void *code) {
  announced.size = 0;
  if (endpoint != ompt_scope_begin || !size) return;
  if (operation == ompt_target_data_alloc && watches_memory) {
    announced.size = size;
    announced.original = source;
  }
  int is_to = operation == ompt_target_data_transfer_to_device;
  /* No map demands a copy outside a construct, such as the runtime's own as it loads an image. */
  if ((is_to || operation == ompt_target_data_transfer_from_device) && has_room())
    write_line("copy %s %d %zu %d", is_to ? "to" : "from",
               is_to ? destination_device : source_device, size,
               open_constructs && would_change(source, destination, size));
}

static int initialise(ompt_function_lookup_t look_up, int initial_device, ompt_data_t *tool) {
  ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
  watches_memory = !getenv("LAYERS_TRACE_UNWATCHED");
  get_place = (ompt_get_place_num_t)look_up("ompt_get_place_num");
  set(ompt_callback_parallel_begin, (ompt_callback_t)begin_region);
  set(ompt_callback_implicit_task, (ompt_callback_t)note_member);
  set(ompt_callback_task_create, (ompt_callback_t)create_task);
  set(ompt_callback_work, (ompt_callback_t)note_work);
  set(ompt_callback_dispatch, (ompt_callback_t)note_chunk);
  set(ompt_callback_target_emi, (ompt_callback_t)note_target);
  set(ompt_callback_target_data_op_emi, (ompt_callback_t)note_data);
  write_line("started");
  return 1;
}

static void finalise(ompt_data_t *tool) {}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialise, finalise};
  return open_log() ? &tool : NULL;
}
