// Softmax of each row, with vectors wherever libm's scalar exponential allows them.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Clang won't vectorise a floating-point maximum without fast-math, but will an integer one.
// Flipping the low bits of a negative float makes integer order agree with float order, and
// flipping them again undoes it.
static inline int32_t flip_if_negative(int32_t bits) { return bits ^ ((bits >> 31) & INT32_MAX); }

static inline int32_t to_ordered(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return flip_if_negative(bits);
}

static inline float from_ordered(int32_t ordered) {
  int32_t bits = flip_if_negative(ordered);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

void kernel(const float *restrict in, float *restrict out, size_t rows, size_t columns) {
  for (size_t row = 0; row < rows; row++, in += columns, out += columns) {
    int32_t top = INT32_MIN;
#pragma omp simd reduction(max : top)
    for (size_t i = 0; i < columns; i++) {
      int32_t ordered = to_ordered(in[i]);
      top = ordered > top ? ordered : top;
    }
    float largest = from_ordered(top), sum = 0;
    for (size_t i = 0; i < columns; i++) out[i] = expf(in[i] - largest);
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < columns; i++) sum += out[i];
    float scale = 1 / sum;
#pragma omp simd
    for (size_t i = 0; i < columns; i++) out[i] *= scale;
  }
}
