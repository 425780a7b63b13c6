// Atomic operations on every scalar type, and locks. Included by rex_nvidia.h.
#ifndef REX_NVIDIA_ATOMICS_H
#define REX_NVIDIA_ATOMICS_H

// The unsigned type in which the hardware exchanges a T.
template <class T>
using rex_word = std::conditional_t<(sizeof(T) > 4), unsigned long long, unsigned>;

template <class To, class From>
REX_INLINE To rex_copy_bits(From from) {
  To to = To();
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// The operators of reductions. Those that the hardware has also serve `atomic`.
#define REX_OPERATOR(name, result)               \
  struct name {                                  \
    template <class A, class B>                  \
    REX_INLINE A operator()(A a, B b) const {    \
      return (A)(result);                        \
    }                                            \
  }
REX_OPERATOR(rex_add, a + b);
REX_OPERATOR(rex_subtract, a - b);
REX_OPERATOR(rex_multiply, a * b);
REX_OPERATOR(rex_bit_and, a & b);
REX_OPERATOR(rex_bit_or, a | b);
REX_OPERATOR(rex_bit_xor, a ^ b);
REX_OPERATOR(rex_and, a && b);
REX_OPERATOR(rex_or, a || b);
REX_OPERATOR(rex_minimum, b < a ? b : a);
REX_OPERATOR(rex_maximum, b > a ? b : a);
#undef REX_OPERATOR

// The identities of `min` and `max`.
template <class T>
REX_INLINE T rex_largest() {
  if constexpr (std::is_floating_point_v<T>) return INFINITY;
  else return (T)(~0ull >> (64 - 8 * sizeof(T) + std::is_signed_v<T>));
}

template <class T>
REX_INLINE T rex_smallest() {
  if constexpr (std::is_floating_point_v<T>) return -INFINITY;
  else return std::is_signed_v<T> ? -rex_largest<T>() - 1 : 0;
}

template <class T>
REX_INLINE T rex_atomic_read(const volatile T *x) {
  return *x;
}

// Replaces *x by change(*x), and returns the old value. A narrow T is changed within its word.
template <class T, class Change>
REX_INLINE T rex_atomic_change(volatile T *x, Change change) {
  using Word = rex_word<T>;
  if (__isLocal((const void *)x)) {  // No other thread sees it, and atomics on it would fault.
    T old = *(T *)x;
    *(T *)x = (T)change(old);
    return old;
  }
  size_t offset = sizeof(T) < sizeof(Word) ? (size_t)x % sizeof(Word) : 0;
  Word *word = (Word *)((char *)x - offset);
  Word mask = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
  for (Word seen = rex_atomic_read(word);;) {
    T old = rex_copy_bits<T>(seen >> 8 * offset);
    Word wanted = (seen & ~mask) | rex_copy_bits<Word>((T)change(old)) << 8 * offset;
    Word found = wanted == seen ? seen : atomicCAS(word, seen, wanted);
    if (found == seen) return old;
    seen = found;
  }
}

// Replaces *x by op(*x, value) in one instruction where there is one, and returns the old value.
template <class T, class V, class Operator>
REX_INLINE T rex_atomic_apply(volatile T *x, V value, Operator op) {
  using Word = rex_word<T>;
  using Ordered = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Word>, Word>;
  constexpr bool exact = std::is_same_v<T, V>;
  if (!__isLocal((const void *)x)) {
    if constexpr (std::is_integral_v<T> && std::is_integral_v<V> && sizeof(T) >= 4) {
      if (std::is_same_v<Operator, rex_add>) return atomicAdd((Word *)x, (Word)value);
      if (std::is_same_v<Operator, rex_subtract>) return atomicAdd((Word *)x, 0 - (Word)value);
      if (std::is_same_v<Operator, rex_bit_and>) return atomicAnd((Word *)x, (Word)value);
      if (std::is_same_v<Operator, rex_bit_or>) return atomicOr((Word *)x, (Word)value);
      if (std::is_same_v<Operator, rex_bit_xor>) return atomicXor((Word *)x, (Word)value);
      if (exact && std::is_same_v<Operator, rex_minimum>)
        return atomicMin((Ordered *)x, (Ordered)value);
      if (exact && std::is_same_v<Operator, rex_maximum>)
        return atomicMax((Ordered *)x, (Ordered)value);
    } else if constexpr (std::is_floating_point_v<T>) {
      constexpr bool same_precision = std::is_same_v<T, std::common_type_t<T, V>>;
      if (same_precision && std::is_same_v<Operator, rex_add>) return atomicAdd((T *)x, (T)value);
      if (same_precision && std::is_same_v<Operator, rex_subtract>)
        return atomicAdd((T *)x, -(T)value);
    }
  }
  return rex_atomic_change(x, [=](T old) { return op(old, value); });
}

// A ticket lock: waiters far back in the queue sleep, so thousands of them cause little traffic.
// It fits in an omp_lock_t.
struct rex_lock {
  unsigned drawn, served;
};

REX_INLINE void rex_acquire(rex_lock *lock) {
  unsigned ticket = rex_atomic_apply(&lock->drawn, 1u, rex_add());
  while (unsigned ahead = ticket - rex_atomic_read(&lock->served))
    __nanosleep(ahead < 2000 ? 200 * ahead : 400000);
  __threadfence();
}

REX_INLINE bool rex_try_acquire(rex_lock *lock) {
  unsigned served = rex_atomic_read(&lock->served);
  auto draw_if_free = [=](unsigned drawn) { return drawn + (drawn == served); };
  bool acquired = rex_atomic_change(&lock->drawn, draw_if_free) == served;
  acquired ? __threadfence() : __nanosleep(100);
  return acquired;
}

REX_INLINE void rex_release(rex_lock *lock) {
  __threadfence();
  rex_atomic_apply(&lock->served, 1u, rex_add());
}

// The lock of the critical constructs whose name has this hash, in all files.
template <unsigned long long name_hash>
inline __device__ rex_lock *rex_critical_lock() {
  static rex_lock lock;
  return &lock;
}

#endif
