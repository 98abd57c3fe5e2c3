/* xt_field_alloc: users' arrays in the arena, where neighbours can copy straight to and from them.
 * Where the arena has no room they come from the heap. */
#include <crosstide/field.h>
#include <stdlib.h>

#include "base/error.h"
#include "shm/allocator.h"

enum { PAGE = 4096 };

static const uint64_t LIVE = UINT64_C(0x78745f6669656c64);

/* Lies just before the array. */
struct label {
  char *block;
  int64_t size;
  uint64_t mark;
};

/* Arrays that start at one offset in their pages would evict one another from the caches. */
static int64_t next_padding(size_t bytes) {
  static atomic_uint count;
  if (bytes < 4 * PAGE) return XTI_LINE;
  return XTI_LINE + (int64_t)(count++ * 5 % (PAGE / XTI_LINE)) * XTI_LINE;
}

void *xt_field_alloc(size_t bytes) {
  XTI_API;
  if (xti_check_running()) return NULL;
  struct label label = {.mark = LIVE};
  const int64_t padding = next_padding(bytes);
  if (bytes < INT64_MAX / 2) {
    label.size = (padding + (int64_t)bytes + XTI_LINE) / XTI_LINE * XTI_LINE;
    xti_arena_open();
    label.block = xti_arena_alloc(label.size, XTI_ANY_READER);
    if (!label.block) label.block = aligned_alloc(XTI_LINE, (size_t)label.size);
  }
  if (!label.block) {
    xti_record(XT_ERR_MEMORY, "is out of memory for a field of %zu bytes", bytes);
    return NULL;
  }
  struct label *field = (struct label *)(void *)(label.block + padding);
  field[-1] = label;
  return field;
}

int xt_field_free(void *field) {
  XTI_API;
  if (!field) return 0;
  struct label *label = (struct label *)field - 1;
  const bool in_arena = xti_arena_holds((uintptr_t)label, (uintptr_t)field);
  if (in_arena && xti_arena_is_inherited) return 0; /* it is the parent's */
  if ((uintptr_t)field % XTI_LINE != 0 || (in_arena && !xti_arena_is_taken(label)) ||
      label->mark != LIVE)
    return xti_fail(XT_ERR_ARGUMENT, "passed %p, which is no live field of xt_field_alloc", field);
  label->mark = 0;
  if (in_arena)
    xti_arena_free(label->block, label->size);
  else
    free(label->block);
  return 0;
}
