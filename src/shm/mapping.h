/* The layout of an arena (arena.h), and how a process maps one, be it its own or a neighbour's.
 *
 * The whole file is mapped at once, so addresses in it never move, but with PROT_NONE. Only the
 * extents in use are then made accessible. Otherwise valgrind's leak search and mlockall, which
 * touch all that is readable, would fill 32 GiB for each arena. */
#ifndef XTI_SHM_MAPPING_H
#define XTI_SHM_MAPPING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  XTI_LINE = 64,                 /* bytes in a cache line */
  XTI_EXTENT = 64 * 1024,        /* the unit in which an arena is opened; a multiple of any page */
  XTI_MAX_EXTENTS = 512 * 1024,  /* 32 GiB: 256 neighbours take 8 of a process's 128 TiB */
  XTI_ARENA_ALIGNMENT = 2 << 20, /* lets the kernel use huge pages */
  XTI_NUM_PROBES = 128
};

/* An offset into an arena, counted in cache lines. It means the same in every process; 0 is none.
 */
typedef uint32_t xti_offset;

static inline void *xti_at(char *base, xti_offset offset) {
  return base + (size_t)offset * XTI_LINE;
}

/* Takes the cache lines from whichever core has read them. */
static inline void xti_prefetch_to_write(const char *memory, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += XTI_LINE)
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(memory[i])); /* compilers would ask only to read it */
#else
    __builtin_prefetch(memory + i, 1);
#endif
}

/* One bit for each extent of an arena. One thread at a time writes it. */
struct xti_extent_set {
  _Atomic uint64_t words[XTI_MAX_EXTENTS / 64];
};

/* The start of every arena, which is always accessible. Only the owner writes it. */
struct xti_arena_header {
  uint64_t nonce;           /* tells this arena from any other file */
  _Atomic uint64_t version; /* raised, with release order, after each change to `open` */
  _Atomic int64_t top;      /* no extent from here on has ever been open */
  /* For distance.h, so far apart that no prefetcher fetches one along with another. They also
   * avoid the page of `version`, each reading of which would prefetch them. */
  _Alignas(4096) struct { _Alignas(4 * XTI_LINE) _Atomic uint64_t value; } probes[XTI_NUM_PROBES];
  struct xti_extent_set open; /* what the owner has made accessible */
};

enum { XTI_HEADER_EXTENTS = (sizeof(struct xti_arena_header) + XTI_EXTENT - 1) / XTI_EXTENT };

/* What another process needs to map an arena. A size of 0 means that there is none. */
struct xti_arena_id {
  uint64_t nonce, address;
  int64_t size;
  int pid, descriptor;
};

enum { XTI_ARENA_NAME_SIZE = 32 };
void xti_arena_name(uint64_t nonce, char name[XTI_ARENA_NAME_SIZE]);

/* Maps an arena's file with only its header accessible, or gives NULL. */
char *xti_mapping_new(int descriptor, int64_t size);

/* Gives or takes access to the extents from `first` up to `end`; false if the system refuses. */
bool xti_mapping_protect(char *base, int64_t first, int64_t end, bool accessible);

void xti_extents_mark(struct xti_extent_set *set, int64_t first, int64_t end, bool value);

/* The first extent from `first` on whose bit is `value`, or `end` if there is none before that. */
int64_t xti_extents_find(const struct xti_extent_set *set, int64_t first, int64_t end, bool value);

#endif
