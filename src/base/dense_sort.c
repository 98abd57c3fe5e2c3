/* Two methods, both several times faster than the radix sort, and without branches on the keys.
 *
 * - A table with an entry for each value of the range: the positions are stored in it, and read
 *   back in order. It is used if one value in three to six occurs, and it fits the caches. If a key
 *   repeats, the table serves for a counting sort instead.
 * - A bitmap of the range: a key's place in the order is the number of set bits below its own. It
 *   is used if one value in 64 occurs. */
#include "base/dense_sort.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"

#define INLINE static inline __attribute__((always_inline))

enum {
  SMALL_TABLE = 1 << 20,
  SPARSEST_SMALL_TABLE = 6,
  LARGEST_TABLE = 1 << 22,
  SPARSEST_TABLE = 3,
  SPARSEST_BITMAP = 64,
  BATCH = 8
};

/* `is_wide` is a constant in every call, so that each width gets loops of its own. */
struct keys {
  const void *given;
  void *sorted; /* may be `given`, if the keys are ints */
  int *positions;
  int count;
  uint64_t low, range; /* the keys lie from `low` to `low + range` */
  bool is_wide;
};

INLINE uint64_t offset_at(struct keys keys, int i) {
  if (keys.is_wide) return (uint64_t)((const int64_t *)keys.given)[i] - keys.low;
  return (uint64_t)((const int *)keys.given)[i];
}

INLINE void put_key(struct keys keys, int place, uint64_t offset) {
  if (keys.is_wide)
    ((int64_t *)keys.sorted)[place] = (int64_t)(keys.low + offset);
  else
    ((int *)keys.sorted)[place] = (int)offset;
}

/* The table. An entry is one more than the first position of its value, or 0. */

static int count_filled(const int *table, int size) {
  int lanes[BATCH] = {0};
  for (int at = 0; at < size; at += BATCH)
    for (int j = 0; j < BATCH; j++) lanes[j] += table[at + j] != 0;
  int filled = 0;
  for (int j = 0; j < BATCH; j++) filled += lanes[j];
  return filled;
}

INLINE void sort_by_counting(struct keys keys, int *table, int size) {
  memset(table, 0, (size_t)size * sizeof *table);
  for (int i = 0; i < keys.count; i++) table[offset_at(keys, i)]++;
  for (int value = 0, start = 0; value < size; value++) {
    const int occurrences = table[value];
    table[value] = start;
    start += occurrences;
  }
  for (int i = 0; i < keys.count; i++) {
    const uint64_t offset = offset_at(keys, i);
    const int place = table[offset]++;
    put_key(keys, place, offset);
    keys.positions[place] = i;
  }
}

INLINE int sort_by_table(struct keys keys, bool drop_repeats) {
  const int size = ((int)keys.range + BATCH) / BATCH * BATCH;
  int *table = xti_alloc_zeroed(size, sizeof *table);
  if (!table) return 0;
  for (int i = keys.count; i > 0; i--) table[offset_at(keys, i - 1)] = i;
  int written = count_filled(table, size);
  if (written == keys.count || drop_repeats) {
    int last = size - 1;
    while (!table[last]) last--;
      /* What an empty entry writes is overwritten by the next. */
#pragma GCC unroll 4
    for (int value = 0, place = 0; value <= last; value++) {
      const int entry = table[value];
      put_key(keys, place, (uint64_t)value);
      keys.positions[place] = entry - 1;
      place += entry != 0;
    }
  } else {
    written = keys.given == keys.sorted ? 0 : keys.count;
    if (written) sort_by_counting(keys, table, size);
  }
  free(table);
  return written;
}

/* The bitmap. */

struct bitmap {
  uint64_t *bits;
  int *before; /* how many are set in earlier words */
};

/* Compilers turn this into one instruction where the target has it. __builtin_popcountll would
 * become a slow call where it does not. */
static inline int count_bits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

static inline int place_of(struct bitmap bitmap, uint64_t offset) {
  const uint64_t below = (UINT64_C(1) << offset % 64) - 1;
  return bitmap.before[offset / 64] + count_bits(bitmap.bits[offset / 64] & below);
}

/* Backwards, so that the first position stays; and in batches, since a load may have to wait until
 * the address of each earlier store is known. */
INLINE void write_positions(struct bitmap bitmap, struct keys keys) {
  int count = keys.count;
  for (; count >= BATCH; count -= BATCH) {
    int places[BATCH];
#pragma GCC unroll 8
    for (int j = 0; j < BATCH; j++) places[j] = place_of(bitmap, offset_at(keys, count - 1 - j));
#pragma GCC unroll 8
    for (int j = 0; j < BATCH; j++) keys.positions[places[j]] = count - 1 - j;
  }
  while (count-- > 0) keys.positions[place_of(bitmap, offset_at(keys, count))] = count;
}

INLINE int sort_by_bitmap(struct keys keys, bool drop_repeats) {
  const int64_t words = (int64_t)(keys.range / 64 + 1);
  struct bitmap bitmap = {.bits = xti_alloc_zeroed(words, sizeof(uint64_t) + sizeof(int))};
  if (!bitmap.bits) return 0;
  bitmap.before = (int *)(bitmap.bits + words);
  for (int i = 0; i < keys.count; i++) {
    const uint64_t offset = offset_at(keys, i);
    bitmap.bits[offset / 64] |= UINT64_C(1) << offset % 64;
  }
  int distinct = 0;
  for (int64_t w = 0; w < words; w++) {
    bitmap.before[w] = distinct;
    distinct += count_bits(bitmap.bits[w]);
  }
  int place = 0;
  if (distinct == keys.count || drop_repeats) {
    write_positions(bitmap, keys);
    for (int64_t w = 0; w < words; w++)
      for (uint64_t bits = bitmap.bits[w]; bits; bits &= bits - 1)
        put_key(keys, place++, 64 * (uint64_t)w + (uint64_t)__builtin_ctzll(bits));
  }
  free(bitmap.bits);
  return place;
}

INLINE int sort(struct keys keys, bool drop_repeats) {
  const uint64_t sparsest = keys.range < SMALL_TABLE ? SPARSEST_SMALL_TABLE : SPARSEST_TABLE;
  if (keys.range < LARGEST_TABLE && keys.range / sparsest < (uint64_t)keys.count)
    return sort_by_table(keys, drop_repeats);
  if (keys.range / SPARSEST_BITMAP < (uint64_t)keys.count)
    return sort_by_bitmap(keys, drop_repeats);
  return 0;
}

int xti_sort_dense(const int64_t *indices, int count, int64_t low, int64_t high, bool drop_repeats,
                   int64_t *sorted, int *positions) {
  const uint64_t range = (uint64_t)high - (uint64_t)low;
  return sort((struct keys){indices, sorted, positions, count, (uint64_t)low, range, true},
              drop_repeats);
}

int xti_sort_offsets(int *offsets, int count, int high, int *origins) {
  const struct keys keys = {offsets, offsets, origins, count, 0, (uint64_t)high, false};
  if (sort(keys, false) || xti_status()) return xti_status();
  for (int i = 0; i < count; i++) origins[i] = i;
  return xti_sort_int(offsets, origins, count);
}
