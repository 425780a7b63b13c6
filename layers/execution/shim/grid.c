/* Runs a CUDA launch grid on one host thread.

   Threads run on fibers. A fiber takes one thread after another until one has to wait, so a
   kernel without barriers needs a single fiber however large its grid is. Two blocks are resident
   at a time, and their shared memory, which is the image's thread-local storage, is swapped.

   A kernel that runs to completion thread by thread hides its races. Device code built with
   ThreadSanitizer's hooks is therefore interrupted just before it stores, which loses an update
   that should have been atomic. LAYERS_GRID_ORDER=descending starts the last thread first, so that
   a missing barrier shows in one order or the other. Every run is deterministic. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE /* Its longjmp refuses to change stacks. */
#include "grid.h"
#include "launch.h"

#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
  WARP = 32,
  MAX_THREADS = 1024, /* libomptarget clamps a larger request likewise. */
  DEFAULT_THREADS = 128,
  DEFAULT_TEAMS = 256,
  STACK_BYTES = 576 << 10, /* CUDA's limit on a thread's local memory, and room for printf. */
  GUARD_BYTES = 64 << 10,
  POISON = 0xA5,
  INTERLEAVED_THREADS = 4,
  INTERRUPTED_STORES = 1 << 15, /* In each launch. */
  TIME_SLICE = 1 << 16,         /* Memory accesses. It lets a thread that spins be overtaken. */
};

struct fiber {
  jmp_buf context;
  struct fiber *next;
  char *stack;
  unsigned thread;
  unsigned mask; /* With `source` and `offered`, the exchange that it waits in. */
  int source;
  unsigned long long offered;
  struct layers_exchange received;
  int votes; /* The result of its last barrier. */
};

struct queue {
  struct fiber *first, *last;
  unsigned length;
};

struct warp {
  unsigned living, waiting;
  struct fiber *lanes[WARP];
};

struct block {
  unsigned index, started, living, interrupted;
  struct queue ready, at_barrier;
  int votes;
  struct warp warps[MAX_THREADS / WARP];
  char *saved_shared;
};

#pragma GCC visibility push(hidden)
struct layers_index threadIdx, blockIdx, blockDim, gridDim;
#pragma GCC visibility pop

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  const char *kernel;
  pthread_t host_thread;
  void (*thread)(void *);
  void *closure;
  int descending, stores_to_interrupt;
  unsigned blocks_started, slice;
  char *shared;
  size_t shared_bytes;
} launch;
static struct block resident[2], *block;
static struct fiber *running;
static struct queue idle;
static jmp_buf scheduler;
static unsigned yields;  /* In this block's turn. */
static int turn_is_over; /* Each of its runnable threads has had the time to give way. */

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fprintf(stderr, "layers: kernel %s: ", launch.kernel);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  abort();
}

static void push(struct queue *queue, struct fiber *fiber) {
  *(queue->length++ ? &queue->last->next : &queue->first) = fiber;
  queue->last = fiber;
}

static struct fiber *pop(struct queue *queue) {
  struct fiber *fiber = queue->first;
  queue->first = fiber->next;
  queue->length--;
  return fiber;
}

static void suspend(void) {
  if (!_setjmp(running->context)) _longjmp(scheduler, 1);
}

/* Barriers and warps */

static void release_barrier_if_full(void) {
  if (block->at_barrier.length < block->living) return;
  while (block->at_barrier.length) {
    struct fiber *fiber = pop(&block->at_barrier);
    fiber->votes = block->votes;
    push(&block->ready, fiber);
  }
  block->votes = 0;
}

int layers_block_barrier(int predicate) {
  block->votes += predicate != 0;
  push(&block->at_barrier, running);
  release_barrier_if_full();
  suspend();
  return running->votes;
}

#define FOR_EACH_LANE(lane, lanes)                                                                \
  for (unsigned rest = (lanes), lane; rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)

static unsigned lanes_waiting_with(const struct warp *warp, unsigned mask) {
  unsigned lanes = 0;
  FOR_EACH_LANE(lane, warp->waiting) lanes |= (unsigned)(warp->lanes[lane]->mask == mask) << lane;
  return lanes;
}

static void release_lanes(struct warp *warp, unsigned lanes) {
  unsigned ballot = 0;
  FOR_EACH_LANE(lane, lanes) ballot |= (unsigned)(warp->lanes[lane]->offered != 0) << lane;
  FOR_EACH_LANE(lane, lanes) {
    struct fiber *fiber = warp->lanes[lane];
    /* CUDA leaves the value of an absent lane undefined. */
    fiber->received.value = lanes >> fiber->source & 1 ? warp->lanes[fiber->source]->offered
                                                       : POISON * 0x0101010101010101ull;
    fiber->received.ballot = ballot;
    fiber->received.lanes = lanes;
    push(&block->ready, fiber);
  }
  warp->waiting &= ~lanes;
}

static void release_exchange_if_full(struct warp *warp, unsigned mask) {
  unsigned needed = mask & warp->living;
  if (needed && (warp->waiting & needed) == needed && lanes_waiting_with(warp, mask) == needed)
    release_lanes(warp, needed);
}

struct layers_exchange layers_warp_exchange(unsigned mask, unsigned long long value, int source) {
  struct warp *warp = &block->warps[running->thread / WARP];
  unsigned lane = running->thread % WARP;
  if (mask && !(mask >> lane & 1)) fail("lane %u is not in its own mask %#x", lane, mask);
  running->mask = mask;
  running->offered = value;
  running->source = source & (WARP - 1);
  warp->lanes[lane] = running;
  warp->waiting |= 1u << lane;
  release_exchange_if_full(warp, mask);
  suspend();
  return running->received;
}

/* With nothing left to run, lanes that wait for no one in particular have converged. */
static void resolve_stall(void) {
  for (unsigned first = 0; first < blockDim.x; first += WARP) {
    struct warp *warp = &block->warps[first / WARP];
    release_lanes(warp, lanes_waiting_with(warp, 0));
  }
  if (!block->ready.length)
    fail("deadlock in block %u: %u threads wait at __syncthreads and %u in a warp operation",
         block->index, block->at_barrier.length, block->living - block->at_barrier.length);
}

/* Threads */

static int may_start_thread(void) {
  return block->started < blockDim.x && block->interrupted < INTERLEAVED_THREADS;
}

static void run_next_thread(void) {
  unsigned thread = launch.descending ? blockDim.x - 1 - block->started : block->started;
  block->started++;
  threadIdx.x = running->thread = thread;
  launch.thread(launch.closure);

  /* A thread that has exited no longer holds up the others. */
  struct warp *warp = &block->warps[thread / WARP];
  warp->living &= ~(1u << thread % WARP);
  block->living--;
  FOR_EACH_LANE(lane, warp->waiting) release_exchange_if_full(warp, warp->lanes[lane]->mask);
  release_barrier_if_full();
}

static void serve_threads(void) {
  for (;;) {
    while (may_start_thread()) run_next_thread();
    push(&idle, running);
    suspend();
  }
}

static void start_fiber(void) {
  static unsigned count;
  running = calloc(1, sizeof *running);
  char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!running || memory == MAP_FAILED) fail("out of memory for a thread's stack");
  mprotect(memory, GUARD_BYTES, PROT_NONE);
  running->stack = memory + GUARD_BYTES;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = running->stack;
  /* Staggered tops keep the stacks from sharing the same few cache sets. */
  context.uc_stack.ss_size = STACK_BYTES - count++ % 64 * 192;
  makecontext(&context, serve_threads, 0);
  setcontext(&context);
}

static void run_one_fiber(void) {
  if (_setjmp(scheduler)) return;
  if (may_start_thread()) {
    if (!idle.length) start_fiber();
    running = pop(&idle);
  } else {
    if (!block->ready.length) resolve_stall();
    running = pop(&block->ready);
    threadIdx.x = running->thread;
  }
  _longjmp(running->context, 1);
}

int layers_is_local(const void *address) {
  return (size_t)((const char *)address - running->stack) < STACK_BYTES;
}

void layers_yield(void) {
  turn_is_over = block->started == blockDim.x && ++yields > block->ready.length;
  push(&block->ready, running);
  suspend();
}

/* Blocks */

static void start_block(void) {
  unsigned count = launch.blocks_started++;
  block->index = launch.descending ? gridDim.x - 1 - count : count;
  block->started = 0;
  block->living = blockDim.x;
  for (unsigned first = 0; first < blockDim.x; first += WARP) {
    unsigned lanes = blockDim.x - first;
    block->warps[first / WARP].living = lanes < WARP ? (1u << lanes) - 1 : ~0u;
  }
  if (launch.shared) memset(launch.shared, POISON, launch.shared_bytes);
}

static void switch_block(void) {
  struct block *other = &resident[block == resident];
  if (launch.shared && block->living) {
    if (!block->saved_shared) block->saved_shared = malloc(launch.shared_bytes);
    memcpy(block->saved_shared, launch.shared, launch.shared_bytes);
  }
  if (launch.shared && other->living)
    memcpy(launch.shared, other->saved_shared, launch.shared_bytes);
  block = other;
}

static void run_blocks(void) {
  block = resident;
  for (;;) {
    if (!block->living && launch.blocks_started < gridDim.x) start_block();
    blockIdx.x = block->index;
    yields = turn_is_over = 0;
    while (block->living && !turn_is_over) run_one_fiber();
    if (resident[block == resident].living || (block->living && launch.blocks_started < gridDim.x))
      switch_block();
    else if (!block->living && launch.blocks_started == gridDim.x)
      return;
  }
}

static __thread volatile char shared_anchor;

static int find_shared_memory(struct dl_phdr_info *module, size_t size, void *anchor) {
  for (int i = 0; module->dlpi_tls_data && i < module->dlpi_phnum; i++) {
    size_t bytes = module->dlpi_phdr[i].p_memsz;
    if (module->dlpi_phdr[i].p_type == PT_TLS &&
        (size_t)((char *)anchor - (char *)module->dlpi_tls_data) < bytes) {
      launch.shared = module->dlpi_tls_data;
      launch.shared_bytes = bytes;
      return 1;
    }
  }
  return 0;
}

void layers_walk_grid(const char *kernel, int parameters, void (*thread)(void *), void *closure) {
  const struct layers_launch *request = layers_current_launch();
  const char *order = getenv("LAYERS_GRID_ORDER");
  pthread_mutex_lock(&device_lock);
  memset(&launch, 0, sizeof launch);
  launch.kernel = kernel;
  launch.host_thread = pthread_self();
  launch.thread = thread;
  launch.closure = closure;
  launch.descending = order && !strcmp(order, "descending");
  launch.stores_to_interrupt = INTERRUPTED_STORES;
  if (parameters != request->arguments)
    fail("it has %d parameters, but the launch passes %d", parameters, request->arguments);
  unsigned threads = request->threads > 0 ? request->threads : DEFAULT_THREADS;
  blockDim = (struct layers_index){threads < MAX_THREADS ? threads : MAX_THREADS, 1, 1};
  gridDim = (struct layers_index){request->teams > 0 ? request->teams : DEFAULT_TEAMS, 1, 1};
  shared_anchor = 0; /* The first touch makes the loader allocate this thread's copy. */
  dl_iterate_phdr(find_shared_memory, (void *)&shared_anchor);
  run_blocks();
  running = NULL;
  pthread_mutex_unlock(&device_lock);
}

/* The hooks that -fsanitize=thread calls before each access. Its own runtime is not linked. */

/* Another host thread may be in a kernel's entry, on its way to wait for the device. */
static int is_on_fiber(void) { return running && pthread_equal(launch.host_thread, pthread_self()); }

void layers_note_access(const void *address, size_t size, enum layers_access access) {
  if (layers_watch_access && is_on_fiber() && !layers_is_local(address))
    layers_watch_access(address, size, access);
}

static inline void before_load(const char *address, size_t size) {
  layers_note_access(address, size, LAYERS_LOAD);
  if (++launch.slice % TIME_SLICE == 0 && is_on_fiber()) layers_yield();
}

static inline void before_store(const char *address, size_t size) {
  layers_note_access(address, size, LAYERS_STORE);
  if (launch.stores_to_interrupt && is_on_fiber() && !layers_is_local(address)) {
    launch.stores_to_interrupt--;
    block->interrupted++;
    layers_yield();
    block->interrupted--;
  }
}

#define HOOKS(kind, bytes)                                                                        \
  void __tsan_##kind##read##bytes(void *address) { before_load(address, bytes); }                 \
  void __tsan_##kind##write##bytes(void *address) { before_store(address, bytes); }

#pragma GCC visibility push(hidden)
HOOKS(, 1) HOOKS(, 2) HOOKS(, 4) HOOKS(, 8) HOOKS(, 16)
HOOKS(unaligned_, 2) HOOKS(unaligned_, 4) HOOKS(unaligned_, 8) HOOKS(unaligned_, 16)
void __tsan_init(void) {}
void __tsan_vptr_read(void **address) {}
void __tsan_vptr_update(void **address, void *value) {}
#pragma GCC visibility pop
