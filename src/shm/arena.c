#include "shm/arena.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/arith.h"

enum { MIN_CLASS = 7, NUM_CLASSES = 36, HUGE_PAGE = 2 << 20, NAME_SIZE = 64 };

/* Address space, not memory: 256 neighbours take 8 TiB of the 128 that a process has. */
static const int64_t FULL_SIZE = INT64_C(32) << 30;
/* Freed large blocks keep their pages up to this total, since touching new ones is slow. */
static const int64_t MAX_IDLE_BYTES = INT64_C(256) << 20;

/* Sizes are powers of two. What a block does not use is never touched, so it costs nothing. */
struct free_block {
  struct free_block *next;
  int64_t idle_bytes;
};

char *xti_arena_base;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct xti_arena_id own;
static int64_t used, idle_bytes;
static struct free_block *free_blocks[NUM_CLASSES];
static struct xti_neighbour *neighbours;

#ifdef HAVE_MEMFD_CREATE
static void name_arena(uint64_t nonce, char name[NAME_SIZE]) {
  snprintf(name, NAME_SIZE, "crosstide-%016" PRIx64, nonce);
}

/* Aligned, so that the kernel can use huge pages, and left out of core dumps, which would fill
 * every hole. */
static char *map_file(int descriptor, int64_t size) {
  size_t length = (size_t)size;
  char *room = mmap(NULL, length + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return NULL;
  char *base = room + (-(uintptr_t)room & (HUGE_PAGE - 1));
  if (mmap(base, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, descriptor,
           0) == MAP_FAILED) {
    munmap(room, length + HUGE_PAGE);
    return NULL;
  }
  madvise(base, length, MADV_DONTDUMP);
  return base;
}

/* Passing the limit on a file's size would raise a signal. */
static int64_t permitted_size(void) {
  int64_t size = FULL_SIZE;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 512 < (rlim_t)size)
    size = (int64_t)(limit.rlim_cur / 512);
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)size)
    size = (int64_t)limit.rlim_cur;
  return size / HUGE_PAGE * HUGE_PAGE;
}

static void create(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  struct xti_arena_id id = {.pid = getpid(), .size = permitted_size()};
  id.nonce = xti_hash(xti_hash((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec), (uint64_t)id.pid);
  char name[NAME_SIZE];
  name_arena(id.nonce, name);
  id.descriptor = id.size > 0 ? memfd_create(name, MFD_CLOEXEC) : -1;
  if (id.descriptor < 0) return;
  char *base = NULL;
  if (fchmod(id.descriptor, S_IRUSR | S_IWUSR) == 0 && ftruncate(id.descriptor, id.size) == 0)
    base = map_file(id.descriptor, id.size);
  if (!base) {
    close(id.descriptor);
    return;
  }
  memcpy(base, &id.nonce, sizeof id.nonce);
  id.address = (uintptr_t)base;
  own = id, xti_arena_base = base, used = 1 << MIN_CLASS;
}

/* In another container the same numbers may name any file, so its name is read before it is
 * opened. */
static char *map_other(const struct xti_arena_id *id) {
  char path[NAME_SIZE], name[NAME_SIZE], target[2 * NAME_SIZE] = "";
  snprintf(path, sizeof path, "/proc/%d/fd/%d", id->pid, id->descriptor);
  name_arena(id->nonce, name);
  if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, name)) return NULL;
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  char *base = map_file(descriptor, id->size);
  close(descriptor);
  if (!base || memcmp(base, &id->nonce, sizeof id->nonce) == 0) return base;
  munmap(base, (size_t)id->size);
  return NULL;
}
#else
static void create(void) {}

static char *map_other(const struct xti_arena_id *id) {
  (void)id;
  return NULL;
}
#endif

static bool is_reachable(const struct xti_arena_id *id) {
  uint64_t nonce = 0;
#ifdef HAVE_PROCESS_VM_READV
  struct iovec here = {&nonce, sizeof nonce},
               there = {(void *)(uintptr_t)id->address, sizeof nonce};
  if (process_vm_readv(id->pid, &here, 1, &there, 1, 0) < 0) return false;
#endif
  return nonce == id->nonce;
}

struct xti_arena_id xti_arena_open(void) {
  pthread_mutex_lock(&lock);
  if (own.size == 0) create();
  struct xti_arena_id id = own;
  pthread_mutex_unlock(&lock);
  return id;
}

bool xti_arena_holds(uintptr_t low, uintptr_t high) {
  return low >= own.address && high <= own.address + (uint64_t)own.size;
}

static int class_of(int64_t bytes) {
  return bytes <= 1 << MIN_CLASS ? MIN_CLASS : 64 - __builtin_clzll((uint64_t)bytes - 1);
}

void *xti_arena_alloc(int64_t bytes) {
  int class = class_of(bytes);
  if (class >= NUM_CLASSES) return NULL;
  int64_t size = INT64_C(1) << class, alignment = xti_min(size, HUGE_PAGE);
  pthread_mutex_lock(&lock);
  struct free_block *block = free_blocks[class];
  int64_t start = (used + alignment - 1) & -alignment;
  if (block) {
    free_blocks[class] = block->next;
    idle_bytes -= block->idle_bytes;
  } else if (start + size <= own.size) {
    block = (struct free_block *)(void *)(xti_arena_base + start);
    used = start + size;
  }
  pthread_mutex_unlock(&lock);
  return block;
}

void xti_arena_free(void *memory, int64_t bytes) {
  int class = class_of(bytes);
  struct free_block *block = memory;
  pthread_mutex_lock(&lock);
#ifdef MADV_REMOVE
  if (idle_bytes + bytes > MAX_IDLE_BYTES && bytes >= 4 * sysconf(_SC_PAGESIZE)) {
    madvise(memory, (size_t)1 << class, MADV_REMOVE);
    bytes = 0;
  }
#endif
  *block = (struct free_block){free_blocks[class], bytes};
  free_blocks[class] = block;
  idle_bytes += bytes;
  pthread_mutex_unlock(&lock);
}

struct xti_neighbour *xti_neighbour_map(const struct xti_arena_id *id) {
  pthread_mutex_lock(&lock);
  struct xti_neighbour *neighbour = neighbours;
  while (neighbour && neighbour->id.nonce != id->nonce) neighbour = neighbour->next;
  if (!neighbour && id->size > 0 && (neighbour = malloc(sizeof *neighbour))) {
    *neighbour = (struct xti_neighbour){.id = *id, .base = map_other(id), .next = neighbours};
    if (neighbour->base) {
      neighbour->reachable = is_reachable(id);
      neighbours = neighbour;
    } else {
      free(neighbour);
      neighbour = NULL;
    }
  }
  pthread_mutex_unlock(&lock);
  return neighbour;
}
