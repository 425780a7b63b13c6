// Times both sides of a sweep on one shape, and prints the samples as JSON.
// Usage: driver ROWS COLUMNS SAMPLES
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef void Kernel(const float *in, float *out, size_t rows, size_t columns);
Kernel baseline_kernel, candidate_kernel;

static uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 33);
}

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

static long vector_bits(void) {
#if defined(__riscv_vector)
  long bytes;
  __asm__("csrr %0, vlenb" : "=r"(bytes));
  return 8 * bytes;
#elif defined(__ARM_FEATURE_SVE)
  long bytes;
  __asm__("cntb %0" : "=r"(bytes));
  return 8 * bytes;
#elif defined(__AVX512F__)
  return 512;
#elif defined(__AVX__)
  return 256;
#elif defined(__SSE2__) || defined(__ARM_NEON) || defined(__ALTIVEC__)
  return 128;
#else
  return 0;
#endif
}

// Negative if either side holds a value that is not finite.
static double largest_relative_error(const float *expected, const float *found, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++) {
    if (!isfinite(expected[i]) || !isfinite(found[i])) return -1;
    double scale = fmax(fabs(expected[i]), FLT_MIN);
    largest = fmax(largest, fabs((double)found[i] - expected[i]) / scale);
  }
  return largest;
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  size_t rows = strtoul(argv[1], 0, 10), columns = strtoul(argv[2], 0, 10), count = rows * columns;
  int samples = atoi(argv[3]);
  Kernel *kernels[2] = {baseline_kernel, candidate_kernel};
  // A spare row takes the writes of a kernel that runs past its tail.
  size_t bytes = ((count + columns) * sizeof(float) + 4095) / 4096 * 4096;
  float *in = aligned_alloc(4096, bytes);
  float *out[2] = {aligned_alloc(4096, bytes), aligned_alloc(4096, bytes)};
  if (!in || !out[0] || !out[1]) return perror("aligned_alloc"), 1;

  uint64_t state = 1;
  for (size_t i = 0; i < count + columns; i++) {
    in[i] = next_random(&state) / 2147483648.0f * 16 - 8;
    out[0][i] = out[1][i] = NAN;  // So an element that is never written is an error.
  }
  for (int side = 0; side < 2; side++) kernels[side](in, out[side], rows, columns);
  double error = largest_relative_error(out[0], out[1], count);
  for (size_t i = count; i < count + columns; i++)
    if (!isnan(out[0][i]) || !isnan(out[1][i])) error = -1;

  printf("{\"vector_bits\": %ld, \"error\": %.9g, \"pairs\": [", vector_bits(), error);
  for (int sample = 0; sample < samples; sample++) {
    long elapsed[2];
    int first = next_random(&state) & 1;
    for (int turn = 0; turn < 2; turn++) {
      int side = first ^ turn;
      long start = now_ns();
      kernels[side](in, out[0], rows, columns);  // One buffer, so neither gets better pages.
      elapsed[side] = now_ns() - start;
    }
    printf("%s[%ld, %ld]", sample ? ", " : "", elapsed[0], elapsed[1]);
  }
  puts("]}");
  return 0;
}
