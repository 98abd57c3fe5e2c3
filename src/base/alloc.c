#include "base/alloc.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, RESERVE = 1 << 20 };

/* Page faults are most of the cost of filling a large new array, and huge pages take 512 times
 * fewer. */
static void prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < HUGE_PAGE) return;
  size_t before = (uintptr_t)memory % PAGE;
  madvise((char *)memory - before, bytes + before, MADV_HUGEPAGE);
#else
  (void)memory;
  (void)bytes;
#endif
}

static void *resize(void *old, int64_t count, size_t size) {
  int64_t bytes;
  void *memory = NULL;
  if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes))
    memory = old ? realloc(old, (size_t)bytes + !bytes) : malloc((size_t)bytes + !bytes);
  if (memory)
    prefer_huge_pages(memory, (size_t)count * size);
  else
    xti_record(XT_ERR_MEMORY, "is out of memory for %" PRId64 " items of %zu bytes", count, size);
  return memory;
}

static void *_Atomic reserve;

void xti_refill_reserve(void) {
  if (!reserve) free(atomic_exchange(&reserve, malloc(RESERVE)));
}

void *xti_resize_vital(void *old, int64_t count, size_t size) {
  void *memory = resize(old, count, size);
  if (memory) return memory;
  free(atomic_exchange(&reserve, NULL));
  memory = resize(old, count, size);
  if (!memory) xti_abort();
  return memory;
}

void *xti_alloc(int64_t count, size_t size) { return resize(NULL, count, size); }

void *xti_alloc_zeroed(int64_t count, size_t size) {
  void *memory = xti_alloc(count, size);
  return memory ? memset(memory, 0, (size_t)count * size) : NULL;
}

void *xti_duplicate(const void *items, int64_t count, size_t size) {
  void *memory = xti_alloc(count, size);
  return memory && count > 0 ? memcpy(memory, items, (size_t)count * size) : memory;
}

int xti_reserve(void *items_address, int64_t *capacity, int64_t needed, size_t size) {
  if (needed <= *capacity) return 0;
  int64_t grown = *capacity + *capacity / 2 + 8;
  if (grown < needed) grown = needed;
  void *items;
  memcpy(&items, items_address, sizeof items);
  items = resize(items, grown, size);
  if (!items) return XT_ERR_MEMORY;
  memcpy(items_address, &items, sizeof items);
  *capacity = grown;
  return 0;
}
