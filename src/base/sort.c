/* Large inputs are split by their leading bits until the parts fit in cache. A part is ordered by
 * two digits, least significant first, and the rare keys that those leave tied are sorted again. */
#include "base/sort.h"

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

#define INLINE static inline __attribute__((always_inline))

enum { FEW = 24, BATCH = 8, IN_CACHE = 1 << 14, PART_BITS = 12, SPLIT_BITS = 10, DIGIT_BITS = 10 };

/* Every function takes the layout as a constant, so that each one gets loops of its own. */
enum layout { NARROW = 0, WIDE = 1, VALUES = 2 };

struct rows {
  void *keys;
  int *values;
};

/* The bits of `key - low` from `first` up to `end` are the only ones that vary. */
struct spread {
  int64_t low;
  int first, end;
  bool sorted;
};

struct digit {
  int64_t low;
  int shift;
  unsigned mask;
};

static void sort_part(struct rows rows, struct rows spare, int64_t count, unsigned layout);

INLINE size_t key_size(unsigned layout) { return layout & WIDE ? sizeof(int64_t) : sizeof(int); }

INLINE int64_t key_at(struct rows rows, int64_t i, unsigned layout) {
  return layout & WIDE ? ((const int64_t *)rows.keys)[i] : ((const int *)rows.keys)[i];
}

INLINE int value_at(struct rows rows, int64_t i, unsigned layout) {
  return layout & VALUES ? rows.values[i] : 0;
}

INLINE void put(struct rows rows, int64_t i, int64_t key, int value, unsigned layout) {
  if (layout & WIDE)
    ((int64_t *)rows.keys)[i] = key;
  else
    ((int *)rows.keys)[i] = (int)key;
  if (layout & VALUES) rows.values[i] = value;
}

INLINE struct rows skip(struct rows rows, int64_t count, unsigned layout) {
  return (struct rows){(char *)rows.keys + (size_t)count * key_size(layout),
                       layout & VALUES ? rows.values + count : NULL};
}

INLINE void copy(struct rows from, struct rows to, int64_t count, unsigned layout) {
  memcpy(to.keys, from.keys, (size_t)count * key_size(layout));
  if (layout & VALUES) memcpy(to.values, from.values, (size_t)count * sizeof(int));
}

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

INLINE uint64_t prefix(int64_t key, struct digit digit) {
  return ((uint64_t)key - (uint64_t)digit.low) >> digit.shift;
}

INLINE unsigned digit_of(int64_t key, struct digit digit) {
  return (unsigned)prefix(key, digit) & digit.mask;
}

INLINE int64_t sorted_length(struct rows rows, int64_t i, int64_t count, unsigned layout) {
  while (i < count && key_at(rows, i - 1, layout) <= key_at(rows, i, layout)) i++;
  return i;
}

INLINE struct spread measure(struct rows rows, int64_t count, unsigned layout) {
  if (sorted_length(rows, 1, count, layout) >= count) return (struct spread){.sorted = true};
  int64_t head = key_at(rows, 0, layout), low = head, high = head;
  uint64_t varying = 0;
  for (int64_t i = 1; i < count; i += 2) {
    int64_t a = key_at(rows, i, layout), b = key_at(rows, i + (i + 1 < count), layout);
    low = xti_min(low, xti_min(a, b));
    high = xti_max(high, xti_max(a, b));
    varying |= (uint64_t)((a ^ head) | (b ^ head));
  }
  return (struct spread){low, __builtin_ctzll(varying), bit_length((uint64_t)high - (uint64_t)low),
                         false};
}

INLINE void insert_all(struct rows rows, int64_t count, unsigned layout) {
  for (int64_t i = 1, j; i < count; i++) {
    int64_t key = key_at(rows, i, layout);
    int value = value_at(rows, i, layout);
    for (j = i; j > 0 && key_at(rows, j - 1, layout) > key; j--)
      put(rows, j, key_at(rows, j - 1, layout), value_at(rows, j - 1, layout), layout);
    put(rows, j, key, value, layout);
  }
}

INLINE void deal_batch(struct rows from, struct rows to, int64_t first, int size,
                       struct digit digit, int64_t *starts, bool numbered, unsigned layout) {
  int64_t keys[BATCH], places[BATCH];
  int values[BATCH];
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    keys[j] = key_at(from, first + j, layout);
    values[j] = numbered ? (int)first + j : value_at(from, first + j, layout);
  }
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) places[j] = starts[digit_of(keys[j], digit)]++;
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) put(to, places[j], keys[j], values[j], layout);
}

/* In batches, since a load may have to wait until the address of each earlier store is known. */
INLINE void deal(struct rows from, struct rows to, int64_t count, struct digit digit,
                 int64_t *starts, bool numbered, unsigned layout) {
  int64_t i = 0;
  for (; i + BATCH <= count; i += BATCH)
    deal_batch(from, to, i, BATCH, digit, starts, numbered, layout);
  for (; i < count; i++) deal_batch(from, to, i, 1, digit, starts, numbered, layout);
}

/* Leaves the end of each part in `ends` and returns the size of the largest. */
INLINE int64_t split(struct rows from, struct rows to, int64_t count, struct digit digit,
                     int64_t *ends, bool numbered, unsigned layout) {
  memset(ends, 0, (digit.mask + 1) * sizeof *ends);
  for (int64_t i = 0; i < count; i++) ends[prefix(key_at(from, i, layout), digit)]++;
  int64_t largest = 0;
  for (int64_t part = 0, start = 0; part <= digit.mask; part++) {
    int64_t size = ends[part];
    ends[part] = start;
    start += size;
    largest = xti_max(largest, size);
  }
  deal(from, to, count, digit, ends, numbered, layout);
  return largest;
}

static struct digit leading_digit(struct spread spread, int64_t count) {
  int64_t bits = xti_min(bit_length((uint64_t)count) - PART_BITS + 1, SPLIT_BITS);
  bits = xti_min(xti_max(bits, 6), spread.end - spread.first);
  return (struct digit){spread.low, spread.end - (int)bits, (1U << bits) - 1};
}

/* Returns the lowest digit that it has ordered by. */
INLINE struct digit sort_two_digits(struct rows rows, struct rows spare, int64_t count,
                                    struct spread spread, unsigned layout) {
  int varying = spread.end - spread.first;
  int bits =
      (int)xti_min(xti_min((varying + 1) / 2, DIGIT_BITS), bit_length((uint64_t)count) / 2 + 3);
  int shift = (int)xti_max(spread.end - 2 * bits, spread.first);
  struct digit minor = {spread.low, shift, (1U << bits) - 1}, major = minor;
  major.shift = (int)xti_min(shift + bits, 63);
  int64_t starts[2][1 << DIGIT_BITS];
  for (int d = 0; d < 2; d++) memset(starts[d], 0, sizeof **starts << bits);
  for (int64_t i = 0; i < count; i++) {
    int64_t key = key_at(rows, i, layout);
    starts[0][digit_of(key, minor)]++;
    starts[1][digit_of(key, major)]++;
  }
  for (int64_t value = 0, sum0 = 0, sum1 = 0; value <= minor.mask; value++) {
    int64_t size0 = starts[0][value], size1 = starts[1][value];
    starts[0][value] = sum0;
    starts[1][value] = sum1;
    sum0 += size0;
    sum1 += size1;
  }
  deal(rows, spare, count, minor, starts[0], false, layout);
  deal(spare, rows, count, major, starts[1], false, layout);
  return minor;
}

INLINE void break_ties(struct rows rows, struct rows spare, int64_t count, struct digit ordered,
                       unsigned layout) {
  for (int64_t end = 1; (end = sorted_length(rows, end, count, layout)) < count;) {
    uint64_t tie = prefix(key_at(rows, end, layout), ordered);
    int64_t start = end;
    while (start > 0 && prefix(key_at(rows, start - 1, layout), ordered) == tie) start--;
    while (end < count && prefix(key_at(rows, end, layout), ordered) == tie) end++;
    sort_part(skip(rows, start, layout), spare, end - start, layout);
  }
}

INLINE void sort_as(struct rows rows, struct rows spare, int64_t count, unsigned layout) {
  if (count <= FEW) {
    insert_all(rows, count, layout);
    return;
  }
  struct spread spread = measure(rows, count, layout);
  if (spread.sorted) return;
  if (count <= IN_CACHE) {
    struct digit ordered = sort_two_digits(rows, spare, count, spread, layout);
    if (ordered.shift > spread.first) break_ties(rows, spare, count, ordered, layout);
    return;
  }
  int64_t ends[1 << SPLIT_BITS];
  struct digit digit = leading_digit(spread, count);
  split(rows, spare, count, digit, ends, false, layout);
  for (int64_t part = 0, start = 0; part <= digit.mask; start = ends[part++]) {
    struct rows here = skip(rows, start, layout), there = skip(spare, start, layout);
    copy(there, here, ends[part] - start, layout);
    sort_part(here, there, ends[part] - start, layout);
  }
}

static void sort_part(struct rows rows, struct rows spare, int64_t count, unsigned layout) {
  switch (layout) {
  case NARROW: sort_as(rows, spare, count, NARROW); break;
  case WIDE: sort_as(rows, spare, count, WIDE); break;
  case NARROW | VALUES: sort_as(rows, spare, count, NARROW | VALUES); break;
  default: sort_as(rows, spare, count, WIDE | VALUES);
  }
}

/* Sorts consecutive parts, none longer than `largest`, with one spare copy that stays in cache. */
static int sort_parts(struct rows rows, const int64_t *ends, int64_t parts, int64_t largest,
                      unsigned layout) {
  struct rows spare = rows; /* unused by the insertion sort */
  if (largest > FEW) {
    spare.keys = xti_alloc(largest, key_size(layout) + (layout & VALUES ? sizeof(int) : 0));
    if (!spare.keys) return XT_ERR_MEMORY;
    spare.values = skip(spare, largest, layout & WIDE).keys;
  }
  for (int64_t part = 0, start = 0; part < parts; start = ends[part++])
    sort_part(skip(rows, start, layout), spare, ends[part] - start, layout);
  if (largest > FEW) free(spare.keys);
  return 0;
}

INLINE int sort(struct rows rows, int64_t count, unsigned layout) {
  if (sorted_length(rows, 1, count, layout) >= count) return 0;
  return sort_parts(rows, &count, 1, count, rows.values ? layout | VALUES : layout);
}

int xti_sort_int64(int64_t *keys, int *values, int64_t count) {
  return sort((struct rows){keys, values}, count, WIDE);
}

int xti_sort_int(int *keys, int *values, int64_t count) {
  return sort((struct rows){keys, values}, count, NARROW);
}

int xti_sort_copy(const int64_t *keys, int count, int64_t *sorted, int *origins) {
  struct rows from = {(void *)keys, NULL}, to = {sorted, origins};
  struct spread spread = {.sorted = true};
  if (count > IN_CACHE) spread = measure(from, count, WIDE);
  if (spread.sorted) {
    for (int i = 0; i < count; i++) {
      sorted[i] = keys[i];
      origins[i] = i;
    }
    return count > IN_CACHE ? 0 : xti_sort_int64(sorted, origins, count);
  }
  int64_t ends[1 << SPLIT_BITS];
  struct digit digit = leading_digit(spread, count);
  int64_t largest = split(from, to, count, digit, ends, true, WIDE | VALUES);
  return sort_parts(to, ends, digit.mask + 1, largest, WIDE | VALUES);
}
