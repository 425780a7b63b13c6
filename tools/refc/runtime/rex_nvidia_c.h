// What C has and CUDA C++ lacks. Included by rex_nvidia.h.
#ifndef REX_NVIDIA_C_H
#define REX_NVIDIA_C_H

REX_INLINE int rex_is_nan(double x) { return x != x; }

REX_INLINE int rex_infinite_sign(double x) { return (x == INFINITY) - (x == -INFINITY); }

REX_INLINE int rex_is_finite(double x) { return fabs(x) < INFINITY; }

REX_INLINE void *rex_allocate(size_t size) {
  void *memory = malloc(size ? size : 1);
  if (!memory) rex_fail("the device heap is full; LIBOMPTARGET_HEAP_SIZE sets its size");
  return memory;
}

// Holds a variable-length array, or a variable too large for shared memory, until its scope ends.
struct rex_heap_block {
  void *memory;
  REX_INLINE explicit rex_heap_block(size_t size, bool wanted = true)
      : memory(wanted ? rex_allocate(size) : nullptr) {}
  REX_INLINE ~rex_heap_block() { free(memory); }
};

REX_INLINE int rex_strncmp(const char *a, const char *b, size_t limit) {
  for (; limit && *a && *a == *b; limit--) a++, b++;
  return limit ? (unsigned char)*a - (unsigned char)*b : 0;
}

REX_INLINE int rex_strcmp(const char *a, const char *b) { return rex_strncmp(a, b, SIZE_MAX); }

REX_INLINE size_t rex_strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

REX_INLINE char *rex_strcpy(char *to, const char *from) {
  return (char *)memcpy(to, from, rex_strlen(from) + 1);
}

REX_INLINE char *rex_strrchr(const char *text, int wanted) {
  for (size_t i = rex_strlen(text) + 1; i-- > 0;)
    if (text[i] == (char)wanted) return (char *)text + i;
  return nullptr;
}

REX_INLINE int rex_memcmp(const void *a, const void *b, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (int difference = ((const unsigned char *)a)[i] - ((const unsigned char *)b)[i])
      return difference;
  return 0;
}

REX_INLINE void *rex_calloc(size_t count, size_t size) {
  void *memory = malloc(count * size);
  return memory ? memset(memory, 0, count * size) : nullptr;
}

REX_INLINE int rex_puts(const char *text) { return printf("%s\n", text); }

REX_INLINE int rex_putchar(int character) { return printf("%c", character), character; }

REX_INLINE void rex_abort() { rex_fail("abort() was called on the device"); }

REX_INLINE void rex_assert_fail(const char *condition, const char *file, unsigned line,
                                const char *) {
  printf("%s:%u: assertion failed: %s\n", file, line, condition);
  rex_abort();
}

#endif
