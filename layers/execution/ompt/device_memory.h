/* Gives the host device an address range of its own, and judges each access of a kernel.

   Every block stands alone between two wide gaps, and is never reused. So an address in the range
   names its block, even if it lies outside that block or the block is gone. */
#ifndef LAYERS_DEVICE_MEMORY_H
#define LAYERS_DEVICE_MEMORY_H

#include "../shim/access.h"
#include "log.h"
#include "program.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { SLOT_BITS = 20, SLOTS = 1 << 16, POISON = 0xA5, MAX_ORIGINALS = 64, WORD = 4 };
enum { WRITTEN = 1, READ_ONLY = 2, FLAG_BITS = 2, MAX_LAUNCHES = 1 << (16 - FLAG_BITS) };
#define SLOT_BYTES ((size_t)1 << SLOT_BITS)

struct block {
  char *start;
  const char *original; /* The host storage that it stands for, if any. */
  size_t size;
  int is_freed;
  uint16_t *uses; /* For each byte, the latest launch that touched it, and how. */
};

void *__libc_malloc(size_t), __libc_free(void *);

static char *arena;
static struct block *slots[SLOTS];
static size_t used_slots;
static struct block *mapped[MAX_ORIGINALS]; /* Further originals go unwatched. */
static int mapped_count;
static unsigned launches;
static pthread_mutex_t arena_lock = PTHREAD_MUTEX_INITIALIZER;

/* The runtime announces an allocation just before it calls malloc for it. */
static __thread struct {
  size_t size;
  const char *original;
} announced __attribute__((tls_model("initial-exec")));

static void *map_zeros(size_t size, int protection) {
  void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

static int is_in_arena(const void *address) {
  return arena && (size_t)((const char *)address - arena) < SLOTS * SLOT_BYTES;
}

static struct block *find_block(const void *address) {
  return slots[((const char *)address - arena) >> SLOT_BITS];
}

static struct block *place_block(size_t size, const char *original) {
  size_t count = (size >> SLOT_BITS) + 3;
  if (!arena) arena = map_zeros(SLOTS * SLOT_BYTES, PROT_NONE);
  if (!arena || count > SLOTS - used_slots) return NULL;
  char *start = arena + (used_slots + 1) * SLOT_BYTES;
  struct block *block = __libc_malloc(sizeof *block);
  if (!block || mprotect(start, size, PROT_READ | PROT_WRITE)) return NULL;
  *block = (struct block){start, original, size, 0, map_zeros(2 * size, PROT_READ | PROT_WRITE)};
  while (count--) slots[used_slots++] = block;
  if (original && mapped_count < MAX_ORIGINALS) mapped[mapped_count++] = block;
  return block;
}

void *malloc(size_t size) {
  if (!size || size != announced.size) return __libc_malloc(size);
  announced.size = 0;
  pthread_mutex_lock(&arena_lock);
  struct block *block = place_block(size, announced.original);
  pthread_mutex_unlock(&arena_lock);
  void *memory = block ? block->start : __libc_malloc(size);
  return memory ? memset(memory, POISON, size) : NULL;
}

void free(void *memory) {
  if (!is_in_arena(memory)) {
    __libc_free(memory);
    return;
  }
  pthread_mutex_lock(&arena_lock);
  struct block *block = find_block(memory);
  block->is_freed = 1;
  for (int i = 0; i < mapped_count; i++)
    if (mapped[i] == block) mapped[i] = mapped[--mapped_count];
  if (block->uses) munmap(block->uses, 2 * block->size);
  madvise(block->start, block->size, MADV_DONTNEED);
  mprotect(block->start, block->size, PROT_NONE);
  pthread_mutex_unlock(&arena_lock);
}

static void report(const char *fault, enum layers_access access, long offset, size_t block_size) {
  const char *verb = access == LAYERS_STORE ? "stores" : "loads";
  write_line("access %s %s %ld %zu", fault, verb, offset, block_size);
  _exit(1); /* The access itself might crash, or spoil what follows. */
}

static void note_use(struct block *block, size_t offset, size_t size, enum layers_access access) {
  if (access == LAYERS_LOAD || !block->uses || launches >= MAX_LAUNCHES) return;
  for (uint16_t *use = block->uses + offset; size--; use++) {
    if (*use >> FLAG_BITS != launches) *use = launches << FLAG_BITS;
    *use |= access == LAYERS_STORE ? WRITTEN : READ_ONLY;
    if (*use & WRITTEN && *use & READ_ONLY)
      report("read-only", access, use - block->uses, block->size);
  }
}

void layers_watch_access(const void *address, size_t size, enum layers_access access) {
  const char *byte = address;
  if (!is_in_arena(byte)) {
    for (int i = 0; i < mapped_count; i++)
      if ((size_t)(byte - mapped[i]->original) < mapped[i]->size)
        report("original", access, byte - mapped[i]->original, mapped[i]->size);
    return;
  }
  struct block *block = find_block(byte);
  if (!block) return;
  long offset = byte - block->start;
  if (block->is_freed) report("freed", access, offset, block->size);
  /* A GPU makes an atomic update of one or two bytes on the word around them. */
  size_t limit = size == WORD ? (block->size + WORD - 1) / WORD * WORD : block->size;
  if (offset < 0 || offset + size > limit) report("outside", access, offset, block->size);
  if (offset + size <= block->size) note_use(block, offset, size, access);
}

/* The hooks of -fsanitize-coverage=trace-loads,trace-stores, with which a native build shows
   whether the source itself strays. Its host code calls them too. */

#define COVERAGE_HOOK(verb, bytes)                                                                \
  void __sanitizer_cov_##verb##bytes(const void *address) {                                       \
    if (!is_in_program(__builtin_return_address(0)))                                              \
      layers_watch_access(address, bytes, LAYERS_LOAD);                                           \
  }
#define COVERAGE_HOOKS(bytes) COVERAGE_HOOK(load, bytes) COVERAGE_HOOK(store, bytes)
COVERAGE_HOOKS(1) COVERAGE_HOOKS(2) COVERAGE_HOOKS(4) COVERAGE_HOOKS(8) COVERAGE_HOOKS(16)

#endif
