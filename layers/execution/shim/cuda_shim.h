/* CUDA's device language, for a C++ compiler that targets the host. It precedes every .cu file.

   Overloads follow CUDA's, so that a call which nvcc refuses or rounds differently does so here.
   `__global__` and `__shared__` stay as they are: device_image.py finds them after preprocessing. */
#ifndef LAYERS_CUDA_SHIM_H
#define LAYERS_CUDA_SHIM_H
#pragma GCC system_header

#include "grid.h"

/* libstdc++ wraps these two in headers that take longer to parse than any kernel. The overloads
   that the wrappers would add are below. */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#include <stdlib.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#define _GLIBCXX_MATH_H 1
#define _GLIBCXX_STDLIB_H 1

#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define __CUDACC__ 1
#define __CUDA_ARCH__ 900
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

/* Nothing interrupts these, which is all that an atomic needs on a single host thread. */
#define LAYERS_INTRINSIC static inline __attribute__((no_sanitize("thread")))

typedef layers_index uint3;
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 index) : x(index.x), y(index.y), z(index.z) {}
};
extern "C" __attribute__((visibility("hidden"))) const uint3 threadIdx, blockIdx, blockDim, gridDim;
static const int warpSize = 32;

/* Kernel entry */

namespace layers_shim {
template <class To, class From> LAYERS_INTRINSIC To copy_bits(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <class T, T... Index> struct indices {};

template <class... Parameters> struct launch {
  static_assert(((sizeof(Parameters) <= sizeof(void *)) && ...),
                "libomptarget passes each argument of a kernel in one pointer-sized slot");
  void (*kernel)(Parameters...);
  void *slots[sizeof...(Parameters) + 1];

  template <size_t... Index>
  __attribute__((no_sanitize("thread"))) void call(indices<size_t, Index...>) {
    kernel(copy_bits<Parameters>(slots[Index])...);
  }
  static void run_thread(void *self) {
    static_cast<launch *>(self)->call(__make_integer_seq<indices, size_t, sizeof...(Parameters)>());
  }
};

template <class... Parameters>
static void enter(const char *name, void (*kernel)(Parameters...), void *first, va_list rest) {
  launch<Parameters...> closure{kernel, {first}};
  for (size_t i = 1; i < sizeof...(Parameters); i++) closure.slots[i] = va_arg(rest, void *);
  layers_walk_grid(name, sizeof...(Parameters), closure.run_thread, &closure);
}
} // namespace layers_shim

/* Synchronisation */

LAYERS_INTRINSIC void __syncthreads() { layers_block_barrier(0); }
LAYERS_INTRINSIC int __syncthreads_count(int predicate) { return layers_block_barrier(predicate); }
LAYERS_INTRINSIC int __syncthreads_or(int predicate) { return layers_block_barrier(predicate) > 0; }
LAYERS_INTRINSIC int __syncthreads_and(int predicate) { return !layers_block_barrier(!predicate); }
LAYERS_INTRINSIC void __threadfence() { asm volatile("" ::: "memory"); }
LAYERS_INTRINSIC void __threadfence_block() { __threadfence(); }
LAYERS_INTRINSIC void __threadfence_system() { __threadfence(); }
LAYERS_INTRINSIC void __nanosleep(unsigned) { layers_yield(); }
[[noreturn]] LAYERS_INTRINSIC void __trap() { abort(); }

LAYERS_INTRINSIC void __syncwarp(unsigned mask = ~0u) { layers_warp_exchange(mask, 0, 0); }
LAYERS_INTRINSIC unsigned __activemask() { return layers_warp_exchange(0, 0, 0).lanes; }
LAYERS_INTRINSIC unsigned __ballot_sync(unsigned mask, int predicate) {
  return layers_warp_exchange(mask, predicate != 0, 0).ballot;
}
LAYERS_INTRINSIC int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
LAYERS_INTRINSIC int __all_sync(unsigned mask, int vote) { return !__ballot_sync(mask, !vote); }

namespace layers_shim {
LAYERS_INTRINSIC unsigned lane() { return threadIdx.x % warpSize; }

template <class T> LAYERS_INTRINSIC T shuffle(unsigned mask, T value, unsigned source) {
  auto bits = copy_bits<unsigned long long>(value);
  return copy_bits<T>(layers_warp_exchange(mask, bits, source).value);
}
} // namespace layers_shim

/* A source outside the lane's own segment of `width` lanes gives the lane its own value back. */
#define LAYERS_SHUFFLES(T)                                                                        \
  LAYERS_INTRINSIC T __shfl_sync(unsigned mask, T value, int source, int width = 32) {            \
    unsigned lane = layers_shim::lane();                                                          \
    return layers_shim::shuffle(mask, value, (lane & -width) + (source & (width - 1)));           \
  }                                                                                               \
  LAYERS_INTRINSIC T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {     \
    unsigned lane = layers_shim::lane();                                                          \
    return layers_shim::shuffle(mask, value, lane % width >= delta ? lane - delta : lane);        \
  }                                                                                               \
  LAYERS_INTRINSIC T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {   \
    unsigned lane = layers_shim::lane();                                                          \
    return layers_shim::shuffle(mask, value, lane % width + delta < width ? lane + delta : lane); \
  }                                                                                               \
  LAYERS_INTRINSIC T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {          \
    unsigned lane = layers_shim::lane(), source = lane ^ bits;                                    \
    return layers_shim::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);     \
  }
LAYERS_SHUFFLES(int) LAYERS_SHUFFLES(unsigned) LAYERS_SHUFFLES(long) LAYERS_SHUFFLES(unsigned long)
LAYERS_SHUFFLES(long long) LAYERS_SHUFFLES(unsigned long long)
LAYERS_SHUFFLES(float) LAYERS_SHUFFLES(double)

/* Atomics. One that changes nothing may be spinning on a lock, so it lets others run. */

#define LAYERS_ATOMIC(name, T, result)                                                            \
  LAYERS_INTRINSIC T name(T *address, T value) {                                                  \
    layers_note_access(address, sizeof(T), LAYERS_STORE);                                         \
    T old = *(volatile T *)address, updated = (result);                                           \
    *(volatile T *)address = updated;                                                             \
    if (updated == old) layers_yield();                                                           \
    return old;                                                                                   \
  }
#define LAYERS_INTEGER_ATOMIC(name, result)                                                       \
  LAYERS_ATOMIC(name, int, result)                                                                \
  LAYERS_ATOMIC(name, unsigned, result) LAYERS_ATOMIC(name, unsigned long long, result)
#define LAYERS_COMPARE_AND_SWAP(T)                                                                \
  LAYERS_INTRINSIC T atomicCAS(T *address, T expected, T value) {                                 \
    layers_note_access(address, sizeof(T), LAYERS_STORE);                                         \
    T old = *(volatile T *)address;                                                               \
    if (old == expected) *(volatile T *)address = value;                                          \
    else layers_yield();                                                                          \
    return old;                                                                                   \
  }

LAYERS_INTEGER_ATOMIC(atomicAdd, old + 0ull + value)
LAYERS_ATOMIC(atomicAdd, float, old + value) LAYERS_ATOMIC(atomicAdd, double, old + value)
LAYERS_ATOMIC(atomicSub, int, old + 0u - value) LAYERS_ATOMIC(atomicSub, unsigned, old - value)
LAYERS_INTEGER_ATOMIC(atomicExch, value) LAYERS_ATOMIC(atomicExch, float, value)
LAYERS_INTEGER_ATOMIC(atomicMin, value < old ? value : old)
LAYERS_INTEGER_ATOMIC(atomicMax, value > old ? value : old)
LAYERS_ATOMIC(atomicMin, long long, value < old ? value : old)
LAYERS_ATOMIC(atomicMax, long long, value > old ? value : old)
LAYERS_INTEGER_ATOMIC(atomicAnd, old & value) LAYERS_ATOMIC(atomicAnd, long long, old & value)
LAYERS_INTEGER_ATOMIC(atomicOr, old | value) LAYERS_ATOMIC(atomicOr, long long, old | value)
LAYERS_INTEGER_ATOMIC(atomicXor, old ^ value) LAYERS_ATOMIC(atomicXor, long long, old ^ value)
LAYERS_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
LAYERS_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
LAYERS_COMPARE_AND_SWAP(int) LAYERS_COMPARE_AND_SWAP(unsigned)
LAYERS_COMPARE_AND_SWAP(unsigned long long) LAYERS_COMPARE_AND_SWAP(unsigned short)

/* Addresses, loads and bits */

static inline unsigned __isLocal(const void *address) { return layers_is_local(address); }
static inline long long clock64() { return __builtin_readcyclecounter(); }

#define LAYERS_LDG(T)                                                                             \
  static inline T __ldg(const T *address) {                                                       \
    layers_note_access(address, sizeof(T), LAYERS_READ_ONLY_LOAD);                                \
    return *address;                                                                              \
  }
LAYERS_LDG(char) LAYERS_LDG(signed char) LAYERS_LDG(unsigned char)
LAYERS_LDG(short) LAYERS_LDG(unsigned short) LAYERS_LDG(int) LAYERS_LDG(unsigned)
LAYERS_LDG(long) LAYERS_LDG(unsigned long) LAYERS_LDG(long long) LAYERS_LDG(unsigned long long)
LAYERS_LDG(float) LAYERS_LDG(double)

#define LAYERS_CAST(name, From, To)                                                               \
  LAYERS_INTRINSIC To name(From value) { return layers_shim::copy_bits<To>(value); }
LAYERS_CAST(__float_as_int, float, int) LAYERS_CAST(__int_as_float, int, float)
LAYERS_CAST(__float_as_uint, float, unsigned) LAYERS_CAST(__uint_as_float, unsigned, float)
LAYERS_CAST(__double_as_longlong, double, long long)
LAYERS_CAST(__longlong_as_double, long long, double)

static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
static inline int __ffs(int bits) { return __builtin_ffs(bits); }
static inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
static inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
static inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
static inline unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

/* Mathematics */

template <class A, class B> static inline auto min(A a, B b) -> decltype(a + b) {
  return b < a || a != a ? b : a;
}
template <class A, class B> static inline auto max(A a, B b) -> decltype(a + b) {
  return b > a || a != a ? b : a;
}
static inline float __fdividef(float a, float b) { return a / b; }
static inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
static inline float rsqrtf(float x) { return 1 / sqrtf(x); }
static inline double rsqrt(double x) { return 1 / sqrt(x); }
#define __expf expf
#define __logf logf
#define __powf powf
#define __sinf sinf
#define __cosf cosf

/* Unlike C, CUDA computes `sqrt(float)` in single precision. As templates, these overloads give
   way to those of <cmath> where a file uses it. */
namespace layers_shim {
template <class... T> struct if_floats {};
template <> struct if_floats<float> { typedef float type; };
template <> struct if_floats<float, float> { typedef float type; };
} // namespace layers_shim
#define LAYERS_UNARY(name)                                                                        \
  template <class T> static inline typename layers_shim::if_floats<T>::type name(T x) {           \
    return name##f(x);                                                                            \
  }
#define LAYERS_BINARY(name)                                                                       \
  template <class A, class B>                                                                     \
  static inline typename layers_shim::if_floats<A, B>::type name(A a, B b) { return name##f(a, b); }
LAYERS_UNARY(sqrt) LAYERS_UNARY(cbrt) LAYERS_UNARY(fabs) LAYERS_UNARY(exp) LAYERS_UNARY(exp2)
LAYERS_UNARY(expm1) LAYERS_UNARY(log) LAYERS_UNARY(log2) LAYERS_UNARY(log10) LAYERS_UNARY(log1p)
LAYERS_UNARY(sin) LAYERS_UNARY(cos) LAYERS_UNARY(tan) LAYERS_UNARY(asin) LAYERS_UNARY(acos)
LAYERS_UNARY(atan) LAYERS_UNARY(sinh) LAYERS_UNARY(cosh) LAYERS_UNARY(tanh) LAYERS_UNARY(erf)
LAYERS_UNARY(erfc) LAYERS_UNARY(floor) LAYERS_UNARY(ceil) LAYERS_UNARY(trunc) LAYERS_UNARY(round)
LAYERS_UNARY(rint) LAYERS_BINARY(pow) LAYERS_BINARY(atan2) LAYERS_BINARY(fmod) LAYERS_BINARY(hypot)
LAYERS_BINARY(fmin) LAYERS_BINARY(fmax) LAYERS_BINARY(copysign)
template <class T> static inline auto abs(T x) -> decltype(+x) { return x <= 0 ? 0 - x : x; }

#include "cuda_runtime.h"

#endif
