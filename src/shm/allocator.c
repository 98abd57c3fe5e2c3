/* A slab allocator. A request of up to 16 KiB is rounded up to a power of two and served, in
 * constant time, from a slab: one extent cut into items of that size. A slab goes back to the arena
 * when its last item is freed. Larger requests take whole extents. */
#include "shm/allocator.h"

#include <pthread.h>
#include <sys/queue.h>

#include "base/arith.h"

enum { NUM_SIZES = 9, MAX_ITEM = XTI_LINE << (NUM_SIZES - 1), NUM_READERS = 61 };

struct free_item {
  struct free_item *next;
};

LIST_HEAD(slab_list, slab);

/* Takes the place of a slab's first item. */
struct slab {
  LIST_ENTRY(slab) entry;
  struct slab_list *list; /* that it is on while it has room */
  struct free_item *freed;
  int num_live;
  int untouched; /* the offset from which no item has been handed out yet */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slab_list with_room[1 + NUM_READERS][NUM_SIZES];

static bool is_full(const struct slab *slab) {
  return !slab->freed && slab->untouched == XTI_EXTENT;
}

static void *take_item(struct slab_list *list, int item_size) {
  struct slab *slab = LIST_FIRST(list);
  if (!slab) {
    slab = xti_arena_take(1);
    if (!slab) return NULL;
    *slab = (struct slab){.list = list, .untouched = item_size};
    LIST_INSERT_HEAD(list, slab, entry);
  }
  void *item = slab->freed;
  if (item) {
    slab->freed = slab->freed->next;
  } else {
    item = (char *)slab + slab->untouched;
    slab->untouched += item_size;
  }
  slab->num_live++;
  if (is_full(slab)) LIST_REMOVE(slab, entry);
  return item;
}

static void free_item(struct free_item *item) {
  struct slab *slab = (void *)((char *)item - (uintptr_t)item % XTI_EXTENT);
  if (is_full(slab)) LIST_INSERT_HEAD(slab->list, slab, entry);
  item->next = slab->freed;
  slab->freed = item;
  if (--slab->num_live > 0) return;
  LIST_REMOVE(slab, entry);
  xti_arena_give_back(slab, 1);
}

void *xti_arena_alloc(int64_t bytes, int reader) {
  if (xti_arena_is_inherited) return NULL;
  if (bytes > MAX_ITEM) return xti_arena_take(xti_ceil_div(bytes, XTI_EXTENT));
  int size_class = 0;
  while (XTI_LINE << size_class < bytes) size_class++;
  pthread_mutex_lock(&lock);
  void *item = take_item(&with_room[1 + reader % NUM_READERS][size_class], XTI_LINE << size_class);
  pthread_mutex_unlock(&lock);
  return item;
}

void xti_arena_free(void *memory, int64_t bytes) {
  if (xti_arena_is_inherited) return;
  if (bytes > MAX_ITEM) {
    xti_arena_give_back(memory, xti_ceil_div(bytes, XTI_EXTENT));
    return;
  }
  pthread_mutex_lock(&lock);
  free_item(memory);
  pthread_mutex_unlock(&lock);
}
