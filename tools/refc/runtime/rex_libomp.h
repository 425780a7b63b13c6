/* libomp's entry points, as lowered host code calls them. Included by rex_kmp.h. */
#ifndef REX_LIBOMP_H
#define REX_LIBOMP_H

typedef struct ident {
  int32_t reserved_1, flags, reserved_2, reserved_3;
  const char *psource;
} ident_t;

static ident_t rex_location __attribute__((unused)) = {0, 2, 0, 0, ";unknown;unknown;0;0;;"};

/* Teams of threads */

typedef void (*rex_region)(int32_t *, int32_t *, void **);

int32_t __kmpc_global_thread_num(ident_t *);
int32_t __kmpc_bound_num_threads(ident_t *);
void __kmpc_fork_call(ident_t *, int32_t, rex_region, ...);
void __kmpc_fork_teams(ident_t *, int32_t, rex_region, ...);
void __kmpc_push_num_threads(ident_t *, int32_t, int32_t);
void __kmpc_push_num_teams(ident_t *, int32_t, int32_t, int32_t);
void __kmpc_push_proc_bind(ident_t *, int32_t, int);
void __kmpc_serialized_parallel(ident_t *, int32_t);
void __kmpc_end_serialized_parallel(ident_t *, int32_t);
void __kmpc_error(ident_t *, int, const char *);
int rex_count_teams(void) __asm__("omp_get_num_teams");

static __inline__ int32_t rex_thread(void) { return __kmpc_global_thread_num(&rex_location); }

/* Loops, which all run over logical iteration numbers */

struct rex_loop_range {
  int64_t lower, upper, stride;
};

void __kmpc_for_static_init_8u(ident_t *, int32_t, int32_t, int32_t *, unsigned long long *,
                               unsigned long long *, int64_t *, int64_t, int64_t);
void __kmpc_for_static_fini(ident_t *, int32_t);
void __kmpc_dispatch_init_8u(ident_t *, int32_t, int32_t, unsigned long long, unsigned long long,
                             int64_t, int64_t);
int __kmpc_dispatch_next_8u(ident_t *, int32_t, int32_t *, unsigned long long *,
                            unsigned long long *, int64_t *);
void __kmpc_dispatch_fini_8u(ident_t *, int32_t);
void __kmpc_doacross_init(ident_t *, int32_t, int32_t, const struct rex_loop_range *);
void __kmpc_doacross_wait(ident_t *, int32_t, const int64_t *);
void __kmpc_doacross_post(ident_t *, int32_t, const int64_t *);
void __kmpc_doacross_fini(ident_t *, int32_t);

/* Synchronisation */

typedef int64_t rex_lock[4];

void __kmpc_barrier(ident_t *, int32_t);
void __kmpc_flush(ident_t *);
int32_t __kmpc_single(ident_t *, int32_t);
void __kmpc_end_single(ident_t *, int32_t);
int32_t __kmpc_master(ident_t *, int32_t);
void __kmpc_end_master(ident_t *, int32_t);
int32_t __kmpc_masked(ident_t *, int32_t, int32_t);
void __kmpc_end_masked(ident_t *, int32_t);
void __kmpc_critical(ident_t *, int32_t, rex_lock *);
void __kmpc_end_critical(ident_t *, int32_t, rex_lock *);
void __kmpc_ordered(ident_t *, int32_t);
void __kmpc_end_ordered(ident_t *, int32_t);
void __kmpc_atomic_start(void);
void __kmpc_atomic_end(void);
int32_t __kmpc_cancel(ident_t *, int32_t, int32_t);
int32_t __kmpc_cancellationpoint(ident_t *, int32_t, int32_t);
int32_t __kmpc_cancel_barrier(ident_t *, int32_t);

/* A barrier of a region that may be cancelled. Nobody can cancel it between the two waits, so all
 * threads get the same answer, which __kmpc_cancel_barrier doesn't promise. */
static __inline__ int rex_is_team_cancelled(int32_t thread) {
  int cancelled;
  __kmpc_barrier(&rex_location, thread);
  cancelled = __kmpc_cancellationpoint(&rex_location, thread, 1);
  __kmpc_barrier(&rex_location, thread);
  return cancelled;
}

/* A barrier ends a loop's cancellation, but a team of one skips plain barriers. */
static __inline__ void rex_end_cancellable_loop(int32_t thread) {
  if (__kmpc_bound_num_threads(&rex_location) == 1) __kmpc_cancel_barrier(&rex_location, thread);
}

/* `atomic compare` tests floating values by their representation: 0 is not -0, and NaN is NaN. */
static __inline__ int rex_is_same_value(long double a, long double b) {
  return (a == b || (a != a && b != b)) && !__builtin_signbitl(a) == !__builtin_signbitl(b);
}

/* Data */

void *__kmpc_threadprivate_cached(ident_t *, int32_t, void *, size_t, void ***);
void __kmpc_copyprivate(ident_t *, int32_t, size_t, void *, void (*)(void *, void *), int32_t);
void *__kmpc_aligned_alloc(int, size_t, size_t, size_t);
void __kmpc_free(int, void *, size_t);

static __inline__ void rex_copy_pointer(void *to, void *from) { *(void **)to = *(void **)from; }

/* Give the whole team the pointer of the one thread that is the source. It has barriers. */
static __inline__ void *rex_broadcast(int32_t thread, void *pointer, int is_source) {
  __kmpc_copyprivate(&rex_location, thread, sizeof pointer, &pointer, rex_copy_pointer, is_source);
  return pointer;
}

/* Where `base` would be if the storage at `original` stood at `copy`. */
static __inline__ void *rex_rebase(const volatile void *base, const volatile void *original,
                                   void *copy) {
  return (void *)((size_t)copy - ((size_t)original - (size_t)base));
}

#define REX_LARGEST(type) \
  ((type)-1 > 0 ? (type)-1 : (type)((((type)1 << (8 * sizeof(type) - 2)) - 1) * 2 + 1))
#define REX_LEAST(type) ((type)-1 > 0 ? (type)0 : (type)(-REX_LARGEST(type) - 1))

/* Tasks */

struct rex_task {
  void **shareds;
  int32_t (*routine)(int32_t, struct rex_task *);
  int32_t part;
  union {
    int32_t priority;
    void *destructors;
  } data1, data2;
};

/* What a task takes along: an address, or with a size, a copy of what is there. */
struct rex_capture {
  void *address;
  size_t size, alignment;
};

struct rex_dependence {
  void *address;
  size_t size, kind;
};

struct rex_task *__kmpc_omp_task_alloc(ident_t *, int32_t, int32_t, size_t, size_t,
                                       int32_t (*)(int32_t, struct rex_task *));
int32_t __kmpc_omp_task(ident_t *, int32_t, struct rex_task *);
int32_t __kmpc_omp_task_with_deps(ident_t *, int32_t, struct rex_task *, int32_t,
                                  struct rex_dependence *, int32_t, struct rex_dependence *);
void __kmpc_omp_wait_deps(ident_t *, int32_t, int32_t, struct rex_dependence *, int32_t,
                          struct rex_dependence *);
void __kmpc_omp_task_begin_if0(ident_t *, int32_t, struct rex_task *);
void __kmpc_omp_task_complete_if0(ident_t *, int32_t, struct rex_task *);
void *__kmpc_task_allow_completion_event(ident_t *, int32_t, struct rex_task *);
int32_t __kmpc_omp_taskwait(ident_t *, int32_t);
int32_t __kmpc_omp_taskyield(ident_t *, int32_t, int);
void __kmpc_taskgroup(ident_t *, int32_t);
void __kmpc_end_taskgroup(ident_t *, int32_t);

/* The task's `shareds` hold a pointer for each capture, and then the copies. */
static __inline__ struct rex_task *rex_create_task(int32_t thread, int32_t flags,
                                                   int32_t (*routine)(int32_t, struct rex_task *),
                                                   size_t count,
                                                   const struct rex_capture *captures) {
  size_t size = count * sizeof(void *), n;
  struct rex_task *task;
  char *place;
  for (n = 0; n < count; n++) size += captures[n].size + captures[n].alignment;
  task = __kmpc_omp_task_alloc(&rex_location, thread, flags, sizeof *task, size, routine);
  place = (char *)(task->shareds + count);
  for (n = 0; n < count; n++) {
    task->shareds[n] = captures[n].address;
    if (!captures[n].size) continue;
    place += -(size_t)place & (captures[n].alignment - 1);
    task->shareds[n] = __builtin_memcpy(place, captures[n].address, captures[n].size);
    place += captures[n].size;
  }
  return task;
}

/* Task reductions. libomp tells its callbacks no length, so each copy starts with a header. */

struct rex_reduction {
  char *target;
  size_t count, element_size;
  void (*initialise)(void **), (*combine)(void **);
};

struct rex_reduction_input {
  void *shared, *original;
  size_t size;
  void (*initialise)(void *, void *), (*finalise)(void *), (*combine)(void *, void *);
  int32_t flags;
};

enum { REX_REDUCTION_HEADER = 64 };

void *__kmpc_taskred_init(int, int, struct rex_reduction_input *);
void *__kmpc_task_reduction_get_th_data(int, void *, void *);

static __inline__ void rex_visit_reduction(void *copy, void (*visit)(void **)) {
  const struct rex_reduction *reduction = (const struct rex_reduction *)copy;
  size_t n;
  for (n = 0; n < reduction->count; n++) {
    void *elements[2];
    elements[0] = reduction->target + n * reduction->element_size;
    elements[1] = (char *)copy + REX_REDUCTION_HEADER + n * reduction->element_size;
    visit(elements);
  }
}

static __inline__ void rex_initialise_reduction(void *copy, void *reduction) {
  *(struct rex_reduction *)copy = *(struct rex_reduction *)reduction;
  rex_visit_reduction(copy, ((struct rex_reduction *)copy)->initialise);
}

static __inline__ void rex_combine_reduction(void *shared, void *copy) {
  (void)shared;
  rex_visit_reduction(copy, ((struct rex_reduction *)copy)->combine);
}

/* Tasks name the reduction by the address `key`. */
static __inline__ struct rex_reduction_input rex_describe_reduction(void *key,
                                                                    struct rex_reduction *item) {
  struct rex_reduction_input input = {0, 0, 0, rex_initialise_reduction, 0, rex_combine_reduction, 0};
  input.shared = key;
  input.original = item;
  input.size = REX_REDUCTION_HEADER + item->count * item->element_size + 1;
  return input;
}

/* A team of one works on the original. */
static __inline__ void *rex_find_reduction_copy(int32_t thread, void *key) {
  void *copy = __kmpc_task_reduction_get_th_data(thread, 0, key);
  return copy == key ? key : (char *)copy + REX_REDUCTION_HEADER;
}

#endif
