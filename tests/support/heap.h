/* Counts the program's allocations, and fails one on request. Link with $(heap_flags), which has
 * the linker wrap the allocator. Not for threads. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

struct test_heap {
  int64_t in_use, peak; /* bytes */
  int64_t blocks;
  int64_t until_failure; /* how many more succeed; negative for all, as after the failure */
};

extern struct test_heap test_heap;

/* Counts down, for other resources that are to take their turn at failing. */
bool test_fails_now(void);

#endif
