/* Maps a neighbour's arena through /proc/PID/fd, and keeps the same extents accessible as the
 * neighbour does. That takes a pass over its bitmap, of one word for each 4 MiB, and an mprotect
 * for each run that has changed. It happens only after the neighbour has grown or shrunk. */
#include "shm/neighbour.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"

enum {
  PATH_SIZE = 128,
  /* Each hole splits the mapping, and Linux allows a process 65,530 parts in all. Further holes
   * stay readable. */
  MAX_HOLES = 64
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct xti_neighbour *neighbours;

/* In another container the same numbers may name any file, so its name is read before it is
 * opened. */
static char *map_arena(const struct xti_arena_id *id) {
  char path[PATH_SIZE];
  char name[XTI_ARENA_NAME_SIZE];
  char target[PATH_SIZE] = "";
  snprintf(path, sizeof path, "/proc/%d/fd/%d", id->pid, id->descriptor);
  xti_arena_name(id->nonce, name);
  if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, name)) return NULL;
  const int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  char *base = xti_mapping_new(descriptor, id->size);
  close(descriptor);
  if (!base || memcmp(base, &id->nonce, sizeof id->nonce) == 0) return base;
  munmap(base, (size_t)id->size);
  return NULL;
}

static bool can_copy_by_kernel(const struct xti_arena_id *id) {
  uint64_t nonce = 0;
#ifdef HAVE_PROCESS_VM_READV
  const struct iovec here = {&nonce, sizeof nonce};
  const struct iovec there = {(void *)(uintptr_t)id->address, sizeof nonce};
  if (process_vm_readv(id->pid, &here, 1, &there, 1, 0) < 0) return false;
#endif
  return nonce == id->nonce;
}

static struct xti_neighbour *add_neighbour(const struct xti_arena_id *id) {
  /* Unlike calloc, this never touches the part of the bitmap that stays empty. */
  struct xti_extent_set *open =
      mmap(NULL, sizeof *open, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (open == MAP_FAILED) return NULL;
  struct xti_neighbour *neighbour = malloc(sizeof *neighbour);
  char *base = neighbour ? map_arena(id) : NULL;
  if (!base) {
    munmap(open, sizeof *open);
    free(neighbour);
    return NULL;
  }
  *neighbour = (struct xti_neighbour){.id = *id,
                                      .base = base,
                                      .allows_kernel_copy = can_copy_by_kernel(id),
                                      .number = neighbours ? neighbours->number + 1 : 0,
                                      .next = neighbours,
                                      .open = open};
  neighbours = neighbour;
  return neighbour;
}

struct xti_neighbour *xti_neighbour_map(const struct xti_arena_id *id) {
  pthread_mutex_lock(&lock);
  struct xti_neighbour *neighbour = neighbours;
  while (neighbour && neighbour->id.nonce != id->nonce) neighbour = neighbour->next;
  if (!neighbour && id->size > 0) neighbour = add_neighbour(id);
  pthread_mutex_unlock(&lock);
  return neighbour;
}

static bool set_access(struct xti_neighbour *neighbour, int64_t first, int64_t end, bool open) {
  first = xti_extents_find(neighbour->open, first, end, !open);
  if (first == end) return true;
  xti_extents_mark(neighbour->open, first, end, open);
  return xti_mapping_protect(neighbour->base, first, end, open) || !open;
}

/* The last resort when the process has too many mappings: this one needs no split. */
static void open_everything(struct xti_neighbour *neighbour) {
  const int64_t end = neighbour->id.size / XTI_EXTENT;
  xti_extents_mark(neighbour->open, 0, end, true);
  if (xti_mapping_protect(neighbour->base, 0, end, true)) return;
  xti_record(XT_ERR_SYSTEM, "was refused access (mprotect) to the shared memory of process %d",
             neighbour->id.pid);
  xti_abort();
}

/* The neighbour may change its bitmap meanwhile, but not for an extent that is in use here, and it
 * then raises its version again. */
void xti_neighbour_copy_access(struct xti_neighbour *neighbour) {
  const struct xti_arena_header *header = (const void *)neighbour->base;
  pthread_mutex_lock(&lock);
  const uint64_t version = atomic_load_explicit(&header->version, memory_order_acquire);
  const int64_t top = header->top;
  bool granted = true;
  for (int64_t first = XTI_HEADER_EXTENTS, holes = 0; first < top && granted; holes++) {
    const int64_t hole =
        holes < MAX_HOLES ? xti_extents_find(&header->open, first, top, false) : top;
    granted = set_access(neighbour, first, hole, true);
    first = xti_extents_find(&header->open, hole, top, true);
    set_access(neighbour, hole, first, false);
  }
  if (!granted) open_everything(neighbour);
  atomic_store_explicit(&neighbour->version, version, memory_order_release);
  pthread_mutex_unlock(&lock);
}

void xti_neighbour_drop_pages(char *start, int64_t bytes) {
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  char *first = start - (uintptr_t)start % page;
  const size_t length = (size_t)(start + bytes - first) / page * page;
#ifdef MADV_REMOVE
  if (length == 0 || madvise(first, length, MADV_REMOVE) == 0) return;
  /* Linux refuses while mlockall holds the pages. */
  munlock(first, length);
  madvise(first, length, MADV_REMOVE);
#else
  (void)length;
#endif
}

void xti_neighbours_close(void) {
  pthread_mutex_lock(&lock);
  for (struct xti_neighbour *neighbour = neighbours; neighbour; neighbour = neighbour->next) {
    const struct xti_arena_header *header = (const void *)neighbour->base;
    xti_pingpongs_release(&neighbour->pingpongs);
    set_access(neighbour, XTI_HEADER_EXTENTS, header->top, false);
    neighbour->version = 0;
  }
  pthread_mutex_unlock(&lock);
}
