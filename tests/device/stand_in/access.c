/* Checks each load and store of a kernel, for what goes unnoticed on a host and fails on a GPU: an
 * address outside the device's allocations, one that is not aligned, and a thread that uses a byte
 * which another thread of the launch writes.
 *
 * The kernels are compiled with -fsanitize=thread, but not linked with it. The compiler then calls
 * a function before each access, and this file has those functions in place of the sanitizer's. */
#include <string.h>
#include <sys/mman.h>

#include "state.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#pragma GCC visibility push(hidden)

extern const char __ehdr_start[], _end[]; /* this library, which holds the kernels' constants */

enum { CACHE_SIZE = 256, MAX_STACK = 32768 };

static const char *kernel_name;
static uintptr_t stack_top;
static uint32_t first_thread, this_thread; /* counted over all launches */
static uint32_t *last_writers;             /* of each byte */

/* Allocations that this launch has reached, by a hash of the address. */
static struct reached {
  struct extent extent;
  uint32_t *writers; /* of its bytes */
} cache[CACHE_SIZE];

void access_begin_launch(const char *kernel, const void *frame) {
  if (!last_writers)
    last_writers = mmap(NULL, MEMORY_SIZE * sizeof *last_writers, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (last_writers == MAP_FAILED) misuse("it cannot reserve its addresses");
  memset(cache, 0, sizeof cache);
  kernel_name = kernel;
  stack_top = (uintptr_t)frame;
  first_thread = this_thread + 1;
}

void access_begin_thread(void) { this_thread++; }

static _Noreturn void refuse(uintptr_t address, size_t bytes, bool writes, const char *why) {
  misuse("%s %s %zu bytes at %p, %s", kernel_name, writes ? "writes" : "reads", bytes,
         (void *)address, why);
}

/* A load is held only against earlier stores. Threads run in a shuffled order, so that finds about
 * half of the pairs that race. */
static inline __attribute__((always_inline)) void check(const void *pointer, size_t bytes,
                                                        size_t alignment, bool writes) {
  const uintptr_t address = (uintptr_t)pointer;
  if (stack_top - address < MAX_STACK) return;
  struct reached *reached = &cache[(address >> 16) % CACHE_SIZE];
  if (address < reached->extent.start || address + bytes > reached->extent.end) {
    if (address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end) return;
    const struct extent extent = memory_extent(address);
    if (address + bytes > extent.end) refuse(address, bytes, writes, "outside the device's memory");
    *reached = (struct reached){extent, last_writers + memory_offset(extent.start)};
  }
  if (address & (alignment - 1)) refuse(address, bytes, writes, "which is not aligned");
  uint32_t *writers = reached->writers + (address - reached->extent.start);
  const uint32_t first = first_thread;
  const uint32_t self = this_thread;
  unsigned races = 0;
  for (size_t i = 0; i < (writes ? bytes : 1); i++) {
    races |= (writers[i] >= first) & (writers[i] != self);
    if (writes) writers[i] = self;
  }
  if (races) refuse(address, bytes, writes, "which another thread writes");
}

#define HOOK(name, parameters, body)                                                               \
  void __tsan_##name parameters;                                                                   \
  void __tsan_##name parameters { body; }
#define HOOKS(bytes)                                                                               \
  HOOK(read##bytes, (void *at), check(at, bytes, bytes, false))                                    \
  HOOK(write##bytes, (void *at), check(at, bytes, bytes, true))                                    \
  HOOK(unaligned_read##bytes, (void *at), check(at, bytes, 1, false))                              \
  HOOK(unaligned_write##bytes, (void *at), check(at, bytes, 1, true))

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
HOOK(read_range, (void *at, long bytes), check(at, (size_t)bytes, 1, false))
HOOK(write_range, (void *at, long bytes), check(at, (size_t)bytes, 1, true))
HOOK(init, (void), )
HOOK(func_entry, (void *caller), (void)caller)
HOOK(func_exit, (void), )

/* Newer versions of clang call these two to copy and to clear a struct. */
void *__tsan_memcpy(void *to, const void *from, size_t bytes);
void *__tsan_memcpy(void *to, const void *from, size_t bytes) {
  check(from, bytes, 1, false);
  check(to, bytes, 1, true);
  return memcpy(to, from, bytes);
}

void *__tsan_memset(void *to, int value, size_t bytes);
void *__tsan_memset(void *to, int value, size_t bytes) {
  check(to, bytes, 1, true);
  return memset(to, value, bytes);
}

#pragma GCC visibility pop
/* NOLINTEND(bugprone-reserved-identifier) */
