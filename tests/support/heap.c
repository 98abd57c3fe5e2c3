/* Wrappers of the allocator that count blocks and bytes, and fail on request. */
#include "heap.h"

#include <errno.h>
#include <malloc.h>

struct test_heap test_heap = {.until_failure = -1};

bool test_fails_now(void) {
  if (test_heap.until_failure < 0 || test_heap.until_failure-- > 0) return false;
  errno = ENOMEM;
  return true;
}

static void *counted(void *memory) {
  test_heap.blocks += memory != NULL;
  test_heap.in_use += (int64_t)malloc_usable_size(memory);
  if (test_heap.in_use > test_heap.peak) test_heap.peak = test_heap.in_use;
  return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_realloc(void *old, size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *memory);

void *__wrap_realloc(void *old, size_t bytes) {
  int64_t before = (int64_t)malloc_usable_size(old);
  void *memory = test_fails_now() ? NULL : __real_realloc(old, bytes);
  if (memory && before) {
    test_heap.in_use -= before;
    test_heap.blocks--;
  }
  return counted(memory);
}

void *__wrap_malloc(size_t bytes) { return __wrap_realloc(NULL, bytes); }

void *__wrap_calloc(size_t count, size_t size) {
  return counted(test_fails_now() ? NULL : __real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return counted(test_fails_now() ? NULL : __real_aligned_alloc(alignment, bytes));
}

/* Where Check is a static library, its allocations must not fail, and an assertion that holds must
 * not free what libc has allocated. */
void __wrap__mark_point(const char *file, int line) {
  (void)file;
  (void)line;
}
void *__wrap_emalloc(size_t bytes) { return counted(__real_realloc(NULL, bytes)); }

void __wrap_free(void *memory) {
  test_heap.blocks -= memory != NULL;
  test_heap.in_use -= (int64_t)malloc_usable_size(memory);
  __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */
