#include "shm/mapping.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/arith.h"

void xti_arena_name(uint64_t nonce, char name[XTI_ARENA_NAME_SIZE]) {
  snprintf(name, XTI_ARENA_NAME_SIZE, "crosstide-%016" PRIx64, nonce);
}

char *xti_mapping_new(int descriptor, int64_t size) {
  const size_t length = (size_t)size;
  const size_t padded = length + XTI_ARENA_ALIGNMENT;
  char *room = mmap(NULL, padded, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return NULL;
  char *base = room + (-(uintptr_t)room & (XTI_ARENA_ALIGNMENT - 1));
  const int flags = MAP_SHARED | MAP_FIXED | MAP_NORESERVE;
  if (mmap(base, length, PROT_NONE, flags, descriptor, 0) == MAP_FAILED ||
      !xti_mapping_protect(base, 0, XTI_HEADER_EXTENTS, true)) {
    munmap(room, padded);
    return NULL;
  }
#ifdef MADV_DONTDUMP
  madvise(base, length, MADV_DONTDUMP); /* a core dump would fill every hole in the file */
#endif
  return base;
}

bool xti_mapping_protect(char *base, int64_t first, int64_t end, bool accessible) {
  return mprotect(base + first * XTI_EXTENT, (size_t)(end - first) * XTI_EXTENT,
                  accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

void xti_extents_mark(struct xti_extent_set *set, int64_t first, int64_t end, bool value) {
  while (first < end) {
    const int64_t count = xti_min(end - first, 64 - first % 64);
    const uint64_t mask = UINT64_MAX >> (64 - count) << first % 64;
    _Atomic uint64_t *word = &set->words[first / 64];
    const uint64_t old = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, value ? old | mask : old & ~mask, memory_order_relaxed);
    first += count;
  }
}

int64_t xti_extents_find(const struct xti_extent_set *set, int64_t first, int64_t end, bool value) {
  for (; first < end; first += 64 - first % 64) {
    const uint64_t word = atomic_load_explicit(&set->words[first / 64], memory_order_relaxed);
    const uint64_t matches = (value ? word : ~word) >> first % 64;
    if (matches) return xti_min(end, first + __builtin_ctzll(matches));
  }
  return end;
}
