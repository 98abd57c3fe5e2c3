/* Finds out, at the start of each exchange, whether its arrays share bytes.
 *
 * The arrays are sorted by address, and those whose bounds overlap form a group. Only within a
 * group can bytes be shared, and whether they are depends only on how far apart its arrays lie.
 * Those distances, the call's arrangement, stay the same when a model swaps time levels or passes
 * other fields. So the answers for the last few arrangements are kept. With n arrays, a call costs
 *
 *   n        comparisons, if it has the addresses of the call before,
 *   n log n  if it has a known arrangement,
 *   and otherwise at most about one visit to each run of each array. */
#include "redist/alias.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"

enum {
  ARRANGEMENTS = 8,
  RECENT_GROUPS = 8,
  FEW_ARRAYS = 4, /* in a group, for which comparing each pair is cheap */
  SHORT_LIST = 32 /* which sorts faster by insertion than by qsort */
};

/* Here a source and a destination count as two arrays, numbered as in `bases`. */
struct array {
  int64_t low; /* the lowest address that it uses */
  int64_t number;
};

/* Where one array lies within its group. */
struct position {
  int64_t leader; /* the number of the group's lowest array; -1 if the array is not used */
  int64_t distance;
};

struct arrangement {
  struct position *positions; /* by array number */
  int conflicts;
};

struct xti_alias_cache {
  int conflicts; /* of the last call, or -1 */
  bool with_sources;
  int num_known;
  struct arrangement known[ARRANGEMENTS]; /* the most recently used first */

  /* Each has an entry for each array. */
  char **bases; /* of the last call */
  struct array *arrays;
  struct xti_access *accesses;
  struct position *positions;
};

void xti_alias_cache_free(struct xti_alias_cache *cache) {
  for (int i = 0; cache && i < cache->num_known; i++) free(cache->known[i].positions);
  free(cache);
}

static struct xti_alias_cache *new_cache(int64_t count) {
  const int64_t entry_size =
      sizeof(struct array) + sizeof(struct xti_access) + sizeof(struct position) + sizeof(char *);
  struct xti_alias_cache *cache = xti_alloc((int64_t)sizeof *cache + count * entry_size, 1);
  if (!cache) return NULL;
  *cache = (struct xti_alias_cache){.conflicts = -1, .arrays = (struct array *)(cache + 1)};
  cache->accesses = (struct xti_access *)(cache->arrays + count);
  cache->positions = (struct position *)(cache->accesses + count);
  cache->bases = (char **)(cache->positions + count);
  return cache;
}

/* Groups. */

/* How many of the accesses, which are sorted by their lowest address, form the first group. */
static int64_t first_group(const struct xti_access *accesses, int64_t count) {
  int64_t high = xti_access_high(accesses);
  int64_t size = 1;
  for (; size < count && xti_access_low(&accesses[size]) < high; size++)
    high = xti_max(high, xti_access_high(&accesses[size]));
  return size;
}

static int compare_pairs(const struct xti_access *group, int64_t size) {
  int conflicts = 0;
  for (const struct xti_access *a = group; a < group + size; a++)
    for (const struct xti_access *b = a + 1; b < group + size; b++) {
      const int kind = a->written && b->written ? XTI_WRITES_MEET : XTI_READ_MEETS_WRITE;
      if ((!a->written && !b->written) || conflicts & kind) continue;
      const int met = xti_pattern_intersects(a->pattern, b->pattern, b->base - a->base);
      if (met < 0) return -1;
      if (met) conflicts |= kind;
    }
  return conflicts;
}

/* Where all arrays repeat with one stride, such as that of levels, and their first repetitions lie
 * within one stride, only those can meet. If so, this reduces each array to that. The accesses stay
 * sorted, because the stride is positive. */
static bool keep_first_repetitions(struct xti_access *group, int64_t size) {
  const int64_t stride = group->pattern->stride;
  for (const struct xti_access *access = group; access < group + size; access++) {
    const struct xti_pattern *loop = access->pattern;
    if (loop->kind != XTI_LOOP || loop->stride != stride || stride <= 0 ||
        access->base + loop->offset + loop->child->high > xti_access_low(group) + stride)
      return false;
  }
  for (struct xti_access *access = group; access < group + size; access++) {
    access->base += access->pattern->offset;
    access->pattern = access->pattern->child;
  }
  return true;
}

static int search_groups(struct xti_access *accesses, int64_t count);

static int search_group(struct xti_access *group, int64_t size) {
  if (size <= FEW_ARRAYS) return compare_pairs(group, size);
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
  for (const struct xti_access *access = group; access < group + size; access++) {
    if (!access->written) continue;
    low = xti_min(low, xti_access_low(access));
    high = xti_max(high, xti_access_high(access));
  }
  if (low > high) return 0; /* nothing is written */
  if (keep_first_repetitions(group, size)) return search_groups(group, size);
  return xti_conflicts_by_runs(group, size, low, high);
}

struct group {
  const struct xti_access *accesses;
  int64_t size;
};

static bool are_alike(struct group a, struct group b) {
  if (a.size != b.size) return false;
  for (int64_t i = 0; i < a.size; i++)
    if (a.accesses[i].pattern != b.accesses[i].pattern ||
        a.accesses[i].written != b.accesses[i].written ||
        a.accesses[i].base - a.accesses->base != b.accesses[i].base - b.accesses->base)
      return false;
  return true;
}

/* The fields of a halo form many groups that are alike, and one of them answers for all. */
static int search_groups(struct xti_access *accesses, int64_t count) {
  struct group recent[RECENT_GROUPS] = {{0}};
  int64_t searched = 0;
  int conflicts = 0;
  for (int64_t first = 0, size; first < count; first += size) {
    size = first_group(accesses + first, count - first);
    const struct group group = {accesses + first, size};
    bool is_settled = size == 1;
    for (int i = 0; i < RECENT_GROUPS && !is_settled; i++) is_settled = are_alike(group, recent[i]);
    if (is_settled) continue;
    const int found = search_group(accesses + first, size);
    if (found < 0) return -1;
    conflicts |= found;
    recent[searched++ % RECENT_GROUPS] = group;
  }
  return conflicts;
}

/* Arrangements. */

static int by_address(const void *left, const void *right) {
  const struct array *a = left, *b = right;
  if (a->low != b->low) return a->low < b->low ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void sort_arrays(struct array *arrays, int64_t count) {
  if (count > SHORT_LIST) {
    qsort(arrays, (size_t)count, sizeof *arrays, by_address);
    return;
  }
  for (int64_t i = 1; i < count; i++) {
    const struct array next = arrays[i];
    int64_t at = i;
    for (; at > 0 && by_address(&next, &arrays[at - 1]) < 0; at--) arrays[at] = arrays[at - 1];
    arrays[at] = next;
  }
}

static struct xti_access access_of(const struct xti_schedule *schedule, char *const *bases,
                                   int64_t number) {
  const bool written = number >= schedule->num_arrays;
  const struct xti_array_use *use =
      &schedule->arrays[number - (written ? schedule->num_arrays : 0)];
  return (struct xti_access){use->footprint[written], (intptr_t)bases[number], written};
}

/* Sets the cache's `accesses` and `positions` for its `bases`. Gives how many arrays are used, or 0
 * if the bounds of no two overlap. */
static int64_t arrange(struct xti_alias_cache *cache, const struct xti_schedule *schedule) {
  int64_t count = 0;
  for (int64_t number = 0; number < 2 * (int64_t)schedule->num_arrays; number++) {
    const struct xti_access access = access_of(schedule, cache->bases, number);
    cache->positions[number] = (struct position){-1, 0};
    if (access.pattern->size > 0 && (access.written || cache->with_sources))
      cache->arrays[count++] = (struct array){xti_access_low(&access), number};
  }
  sort_arrays(cache->arrays, count);
  for (int64_t i = 0; i < count; i++)
    cache->accesses[i] = access_of(schedule, cache->bases, cache->arrays[i].number);
  bool all_apart = true;
  for (int64_t first = 0, size; first < count; first += size) {
    size = first_group(cache->accesses + first, count - first);
    all_apart &= size == 1;
    const struct array *group = cache->arrays + first;
    for (int64_t i = 0; i < size; i++)
      cache->positions[group[i].number] =
          (struct position){group->number, group[i].low - group->low};
  }
  return all_apart ? 0 : count;
}

static int conflicts_of_arrangement(struct xti_alias_cache *cache, int64_t num_bases,
                                    int64_t num_used) {
  const size_t bytes = (size_t)num_bases * sizeof *cache->positions;
  int at = 0;
  while (at < cache->num_known && memcmp(cache->known[at].positions, cache->positions, bytes) != 0)
    at++;
  if (at == cache->num_known) {
    const int conflicts = search_groups(cache->accesses, num_used);
    struct position *positions =
        conflicts < 0 ? NULL : xti_duplicate(cache->positions, num_bases, sizeof *positions);
    if (!positions) return -1;
    if (at == ARRANGEMENTS) free(cache->known[--at].positions);
    cache->known[at] = (struct arrangement){positions, conflicts};
    cache->num_known = at + 1;
  }
  const struct arrangement found = cache->known[at];
  for (; at > 0; at--) cache->known[at] = cache->known[at - 1];
  cache->known[0] = found;
  return found.conflicts;
}

int xti_alias_check(struct xti_schedule *schedule, char *const *bases, const bool runs[2]) {
  const int64_t num_bases = 2 * (int64_t)schedule->num_arrays;
  if (!runs[XTI_IN] || num_bases == 0) return 0;
  if (!schedule->aliases && !(schedule->aliases = new_cache(num_bases))) return -1;
  struct xti_alias_cache *cache = schedule->aliases;
  bool as_before = cache->conflicts >= 0 && cache->with_sources == runs[XTI_OUT];
  for (int64_t i = 0; as_before && i < num_bases; i++) as_before = cache->bases[i] == bases[i];
  if (as_before) return cache->conflicts;

  memcpy(cache->bases, bases, (size_t)num_bases * sizeof *bases);
  cache->with_sources = runs[XTI_OUT];
  const int64_t num_used = arrange(cache, schedule);
  cache->conflicts = num_used == 0 ? 0 : conflicts_of_arrangement(cache, num_bases, num_used);
  return cache->conflicts;
}
