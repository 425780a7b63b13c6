// Softmax of each row, one element at a time, in the same four passes as the vector side.
#include <math.h>
#include <stddef.h>

// The flags are those of the vector side, so only the source can keep these loops scalar.
#ifdef __clang__
#define SCALAR_FUNCTION
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable)")
#else
#define SCALAR_FUNCTION __attribute__((optimize("no-tree-vectorize")))
#define SCALAR_LOOP
#endif

SCALAR_FUNCTION void kernel(const float *restrict in, float *restrict out, size_t rows,
                            size_t columns) {
  for (size_t row = 0; row < rows; row++, in += columns, out += columns) {
    float largest = in[0], sum = 0;
    SCALAR_LOOP
    for (size_t i = 0; i < columns; i++) largest = in[i] > largest ? in[i] : largest;
    SCALAR_LOOP
    for (size_t i = 0; i < columns; i++) out[i] = expf(in[i] - largest);
    SCALAR_LOOP
    for (size_t i = 0; i < columns; i++) sum += out[i];
    float scale = 1 / sum;
    SCALAR_LOOP
    for (size_t i = 0; i < columns; i++) out[i] *= scale;
  }
}
