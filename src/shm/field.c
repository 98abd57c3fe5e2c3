/* Users' arrays in the arena, or on the heap where that has no room. */
#include <crosstide/field.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "shm/arena.h"

enum { LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static const uint64_t LIVE = UINT64_C(0x78745f6669656c64);

/* Lies just before the array. */
struct label {
  char *block;
  int64_t size;
  uint64_t in_arena, mark;
};

/* Arrays that start at one offset in their pages would evict one another from the caches. */
static int64_t next_lead(size_t bytes) {
  static atomic_uint count;
  return bytes < 4 * PAGE ? LINE : LINE + (int64_t)(count++ * 5 % (PAGE / LINE)) * LINE;
}

void *xt_field_alloc(size_t bytes) {
  XTI_API;
  if (xti_check_running()) return NULL;
  struct label label = {.mark = LIVE};
  int64_t lead = next_lead(bytes);
  if (bytes < INT64_MAX / 2) {
    label.size = (lead + (int64_t)bytes + LINE) / LINE * LINE;
    xti_arena_open();
    label.block = xti_arena_alloc(label.size);
    label.in_arena = label.block != NULL;
    if (!label.block) label.block = aligned_alloc(LINE, (size_t)label.size);
  }
  if (!label.block) {
    xti_record(XT_ERR_MEMORY, "is out of memory for a field of %zu bytes", bytes);
    return NULL;
  }
  struct label *field = (struct label *)(void *)(label.block + lead);
  field[-1] = label;
  return field;
}

int xt_field_free(void *field) {
  XTI_API;
  if (!field) return 0;
  struct label *label = (struct label *)field - 1;
  if ((uintptr_t)field % LINE != 0 || label->mark != LIVE)
    return xti_fail(XT_ERR_ARGUMENT, "passed %p, which is no live field of xt_field_alloc", field);
  label->mark = 0;
  if (label->in_arena)
    xti_arena_free(label->block, label->size);
  else
    free(label->block);
  return 0;
}
