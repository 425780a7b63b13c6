// Teams of threads: forks, barriers and reductions. Included by rex_nvidia.h.
#ifndef REX_NVIDIA_TEAMS_H
#define REX_NVIDIA_TEAMS_H

// Where a thread stands. Each parallel region declares its own, and device functions get it as a
// hidden argument, so the OpenMP API reads registers and a kernel needs no set-up.
struct rex_context {
  int thread, threads;  // Within the innermost team.
  int level;
  int active_level;  // The level of the one team that has several threads; 0 if there is none.
  int active_threads;
  int next_threads;  // nthreads-var
  int thread_limit;
  int device;
};

REX_INLINE rex_context rex_start(int thread_limit, int device) {
  return {0, 1, 0, 0, 1, (int)blockDim.x, thread_limit, device};
}

// The context inside a parallel region of the block's first `threads` threads.
REX_INLINE rex_context rex_fork(rex_context outer, int threads) {
  outer.thread = threadIdx.x;
  outer.threads = outer.active_threads = threads;
  outer.level++;
  outer.active_level = threads > 1 ? outer.level : 0;
  return outer;
}

// The context inside a parallel region that the encountering thread runs alone.
REX_INLINE rex_context rex_fork_alone(rex_context outer) {
  outer.thread = 0;
  outer.threads = 1;
  outer.level++;
  return outer;
}

// Gives every thread of the block the first thread's value.
template <class T>
REX_INLINE T rex_broadcast(T value) {
  __shared__ T slot;
  if (threadIdx.x == 0) slot = value;
  __syncthreads();
  value = slot;
  __syncthreads();
  return value;
}

// The hardware barrier needs the whole block, so narrower teams count their arrivals here.
inline __device__ unsigned *rex_barrier_arrivals() {
  __shared__ unsigned arrivals;
  return &arrivals;
}

// The whole block calls this at a parallel region, and learns how many threads will run it.
REX_INLINE int rex_gather_team(long long requested) {
  if (threadIdx.x == 0) *rex_barrier_arrivals() = 0;
  return rex_broadcast((int)(requested < 1 ? 1 : requested < blockDim.x ? requested : blockDim.x));
}

REX_INLINE void rex_barrier(const rex_context &team) {
  if (team.threads == 1) return;
  if (team.threads == (int)blockDim.x) return __syncthreads();
  // The first thread adds what makes a full round 2^31, so the top bit flips at the last arrival.
  unsigned top_bit = 1u << 31, share = team.thread == 0 ? top_bit - (team.threads - 1) : 1;
  __threadfence_block();
  unsigned before = atomicAdd(rex_barrier_arrivals(), share);
  while (!((before ^ rex_atomic_read(rex_barrier_arrivals())) & top_bit)) __nanosleep(20);
  __threadfence_block();
}

// Copies the first thread's variable to the rest of the team, in pieces.
REX_INLINE void rex_copy_private(const rex_context &team, void *variable, size_t size) {
  __shared__ char buffer[256];
  for (size_t done = 0; team.threads > 1 && done < size; done += sizeof buffer) {
    size_t part = size - done < sizeof buffer ? size - done : sizeof buffer;
    if (team.thread == 0) memcpy(buffer, (char *)variable + done, part);
    rex_barrier(team);
    if (team.thread != 0) memcpy((char *)variable + done, buffer, part);
    rex_barrier(team);
  }
}

// Ordered regions: `turn` is the iteration that may run its own.
REX_INLINE void rex_await_turn(const rex_context &team, unsigned long long *turn,
                               unsigned long long iteration) {
  while (team.threads > 1 && rex_atomic_read(turn) != iteration) __nanosleep(20);
  __threadfence_block();
}

REX_INLINE void rex_pass_turn(const rex_context &team, unsigned long long *turn,
                              unsigned long long iteration) {
  rex_await_turn(team, turn, iteration);
  if (team.threads > 1) *(volatile unsigned long long *)turn = iteration + 1;
}

template <class T, class Operator>
REX_INLINE T rex_reduce_warp(T value, Operator op, unsigned lanes) {
  for (unsigned distance = 16; distance; distance /= 2) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (unsigned &word : words) word = __shfl_down_sync(~0u, word, distance);
    T other;
    __builtin_memcpy(&other, words, sizeof other);
    if (threadIdx.x % 32 + distance < lanes) value = op(value, other);
  }
  return value;
}

// Combines a value into *original, which other threads may be doing too.
template <class T, class Operator>
REX_INLINE void rex_combine(volatile T *original, T value, Operator op) {
  if constexpr (std::is_scalar_v<T>) {
    rex_atomic_apply(original, value, op);
  } else {
    rex_lock *lock = rex_critical_lock<~0ull>();  // No name has this hash.
    rex_acquire(lock);
    *(T *)original = op(*(T *)original, value);
    rex_release(lock);
  }
}

// Combines each thread's value into *original. The whole team calls this. A block of whole warps
// combines by shuffles first, and then needs one atomic operation.
template <class T, class Operator>
REX_INLINE void rex_reduce(const rex_context &team, volatile T *original, T value, Operator op) {
  if constexpr (sizeof(T) <= 64) {  // Shared memory is scarce.
    __shared__ T of_warp[32];
    if (team.threads == (int)blockDim.x && team.threads % 32 == 0) {
      unsigned warps = blockDim.x / 32;
      value = rex_reduce_warp(value, op, 32);
      if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
      __syncthreads();
      if (threadIdx.x < 32) value = rex_reduce_warp(of_warp[threadIdx.x % warps], op, warps);
      __syncthreads();
      if (threadIdx.x != 0) return;
    }
  }
  rex_combine(original, value, op);
}

REX_INLINE int rex_get_team_size(const rex_context &team, int level) {
  if (level < 0 || level > team.level) return -1;
  return level == team.active_level ? team.active_threads : 1;
}

REX_INLINE int rex_get_ancestor_thread_num(const rex_context &team, int level) {
  if (level < 0 || level > team.level) return -1;
  return level && level == team.active_level ? threadIdx.x : 0;
}

#endif
