/* Only the process that made a block can free it, but the other may be holding it. So a block has a
 * flag, in the cache line before its data, by which its holder gives it up. */
#include "shm/pingpong.h"

#include "base/lock.h"
#include "shm/allocator.h"

enum {
  ALLOCATED_SIZE = XTI_LINE + XTI_PINGPONG_SIZE,
  MAX_MADE = 128 /* by a process for all its neighbours */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total_made;

static atomic_bool *abandoned_flag(char *data) { return (void *)(data - XTI_LINE); }

static bool is_abandoned(char *data) {
  return atomic_load_explicit(abandoned_flag(data), memory_order_acquire);
}

static char *find_or_make(struct xti_pingpongs *blocks) {
  for (int i = 0; i < blocks->num_made; i++)
    if (is_abandoned(blocks->made[i])) return blocks->made[i];
  if (blocks->num_made == XTI_PINGPONGS_MADE || total_made == MAX_MADE) return NULL;
  char *memory = xti_arena_alloc(ALLOCATED_SIZE, XTI_ANY_READER);
  if (!memory) return NULL;
  total_made++;
  blocks->made[blocks->num_made++] = memory + XTI_LINE;
  return memory + XTI_LINE;
}

bool xti_pingpong_take(struct xti_pingpongs *blocks, struct xti_pingpong *block) {
  xti_lock(&lock);
  if (blocks->num_held > 0) {
    *block = blocks->held[--blocks->num_held];
  } else {
    *block = (struct xti_pingpong){find_or_make(blocks), 0, true};
    if (block->data)
      atomic_store_explicit(abandoned_flag(block->data), false, memory_order_relaxed);
  }
  xti_unlock(&lock);
  return block->data != NULL;
}

void xti_pingpong_keep(struct xti_pingpongs *blocks, char *data, int32_t cached, bool is_own) {
  xti_lock(&lock);
  blocks->held[blocks->num_held++] = (struct xti_pingpong){data, cached, is_own};
  xti_unlock(&lock);
}

void xti_pingpong_order_threads(void) {
  xti_lock(&lock);
  xti_unlock(&lock);
}

void xti_pingpongs_release(struct xti_pingpongs *blocks) {
  xti_lock(&lock);
  while (blocks->num_held > 0)
    atomic_store_explicit(abandoned_flag(blocks->held[--blocks->num_held].data), true,
                          memory_order_release);
  for (int i = blocks->num_made - 1; i >= 0; i--) {
    if (!is_abandoned(blocks->made[i])) continue;
    xti_arena_free(blocks->made[i] - XTI_LINE, ALLOCATED_SIZE);
    blocks->made[i] = blocks->made[--blocks->num_made];
    total_made--;
  }
  xti_unlock(&lock);
}
