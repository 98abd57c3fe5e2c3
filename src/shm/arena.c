/* Creates the arena, and allocates its extents by first fit in a bitmap. A search reads one word
 * for each 4 MiB that it passes. An extent is closed (no pages, no access), taken, or idle: given
 * back but still open, because opening it again would cost a page fault for each page. */
#include "shm/arena.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/lifecycle.h"

enum { MAX_IDLE_EXTENTS = (32 << 20) / XTI_EXTENT };

char *xti_arena_base;
bool xti_arena_is_inherited;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct xti_arena_id own;
static _Atomic int64_t own_size; /* as in `own`, for readers without the lock */
static struct xti_arena_header *header;
static struct xti_extent_set taken;
static int64_t first_free; /* all extents below are taken */
static int64_t num_idle;

static void announce_change(int64_t first, int64_t end, bool open) {
  xti_extents_mark(&header->open, first, end, open);
  if (end > header->top) header->top = end;
  atomic_fetch_add_explicit(&header->version, 1, memory_order_release);
}

#ifdef HAVE_MEMFD_CREATE
/* Passing the limit on a file's size would raise a signal. */
static int64_t permitted_size(void) {
  int64_t size = (int64_t)XTI_MAX_EXTENTS * XTI_EXTENT;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 512 < (rlim_t)size)
    size = (int64_t)(limit.rlim_cur / 512);
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)size)
    size = (int64_t)limit.rlim_cur;
  return size / XTI_ARENA_ALIGNMENT * XTI_ARENA_ALIGNMENT;
}

static void note_fork(void) { xti_arena_is_inherited = true; }

static void create(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  struct xti_arena_id id = {.pid = getpid(), .size = permitted_size()};
  id.nonce = xti_hash(xti_hash((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec), (uint64_t)id.pid);
  char name[XTI_ARENA_NAME_SIZE];
  xti_arena_name(id.nonce, name);
  id.descriptor = id.size > 0 ? memfd_create(name, MFD_CLOEXEC) : -1;
  if (id.descriptor < 0) return;
  char *base = NULL;
  if (fchmod(id.descriptor, S_IRUSR | S_IWUSR) == 0 && ftruncate(id.descriptor, id.size) == 0)
    base = xti_mapping_new(id.descriptor, id.size);
  if (!base || pthread_atfork(NULL, NULL, note_fork) != 0) {
    if (base) munmap(base, (size_t)id.size);
    close(id.descriptor);
    return;
  }
  id.address = (uintptr_t)base;
  own = id;
  xti_arena_base = base;
  header = (struct xti_arena_header *)(void *)base;
  header->nonce = id.nonce;
  xti_extents_mark(&taken, 0, XTI_HEADER_EXTENTS, true);
  announce_change(0, XTI_HEADER_EXTENTS, true);
  own_size = id.size;
}

/* Unlike madvise, this also works on pages that mlockall has locked. */
static void drop_pages(int64_t first, int64_t end) {
  fallocate(own.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, first * XTI_EXTENT,
            (end - first) * XTI_EXTENT);
}
#else
static void create(void) {}

static void drop_pages(int64_t first, int64_t end) {
  (void)first;
  (void)end;
}
#endif

bool xti_arena_holds(uintptr_t low, uintptr_t high) {
  const uint64_t size = (uint64_t)own_size;
  return size > 0 && low >= own.address && high <= own.address + size;
}

static int64_t extent_of(const void *address) {
  return ((const char *)address - xti_arena_base) / XTI_EXTENT;
}

bool xti_arena_is_taken(const void *address) {
  const int64_t extent = extent_of(address);
  return xti_extents_find(&taken, extent, extent + 1, true) == extent;
}

/* The first of `count` free extents in a row, or -1. */
static int64_t find_room(int64_t count) {
  const int64_t total = own.size / XTI_EXTENT;
  first_free = xti_extents_find(&taken, first_free, total, false);
  for (int64_t first = first_free; first + count <= total;) {
    const int64_t obstacle = xti_extents_find(&taken, first, first + count, true);
    if (obstacle == first + count) return first;
    first = xti_extents_find(&taken, obstacle, total, false);
  }
  return -1;
}

static int64_t count_open(int64_t first, int64_t end) {
  int64_t count = 0;
  while (first < end) {
    const int64_t closed = xti_extents_find(&header->open, first, end, false);
    count += closed - first;
    first = xti_extents_find(&header->open, closed, end, true);
  }
  return count;
}

static void *take(int64_t count) {
  const int64_t first = find_room(count);
  if (first < 0) return NULL;
  const int64_t end = first + count;
  const int64_t reused = count_open(first, end);
  if (reused < count) {
    if (!xti_mapping_protect(xti_arena_base, first, end, true)) return NULL;
    announce_change(first, end, true);
  }
  num_idle -= reused;
  xti_extents_mark(&taken, first, end, true);
  return xti_arena_base + first * XTI_EXTENT;
}

void *xti_arena_take(int64_t count) {
  pthread_mutex_lock(&lock);
  void *memory = take(count);
  pthread_mutex_unlock(&lock);
  return memory;
}

static void close_idle_extents(void) {
  if (num_idle == 0) return;
  const int64_t top = header->top;
  for (int64_t first = xti_extents_find(&taken, first_free, top, false); first < top;) {
    const int64_t end = xti_extents_find(&taken, first, top, true);
    if (count_open(first, end) > 0) {
      drop_pages(first, end);
      /* If this fails they merely stay readable. */
      xti_mapping_protect(xti_arena_base, first, end, false);
      announce_change(first, end, false);
    }
    first = xti_extents_find(&taken, end, top, false);
  }
  num_idle = 0;
}

void xti_arena_give_back(void *memory, int64_t count) {
  const int64_t first = extent_of(memory);
  pthread_mutex_lock(&lock);
  xti_extents_mark(&taken, first, first + count, false);
  first_free = xti_min(first_free, first);
  num_idle += count;
  if (num_idle > MAX_IDLE_EXTENTS) close_idle_extents();
  pthread_mutex_unlock(&lock);
}

int64_t xti_arena_peak(void) {
  return header ? (header->top - XTI_HEADER_EXTENTS) * XTI_EXTENT : 0;
}

static void trim(void) {
  if (xti_arena_is_inherited) return;
  pthread_mutex_lock(&lock);
  close_idle_extents();
  pthread_mutex_unlock(&lock);
}

struct xti_arena_id xti_arena_open(void) {
  static struct xti_finalizer finalizer = {.run = trim};
  if (xti_arena_is_inherited) return (struct xti_arena_id){0};
  xti_at_finalize(&finalizer);
  pthread_mutex_lock(&lock);
  if (own.size == 0) create();
  const struct xti_arena_id id = own;
  pthread_mutex_unlock(&lock);
  return id;
}
