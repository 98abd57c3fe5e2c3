#include "xmap/dense.h"

#include "base/alloc.h"

enum { SPARSEST = 64, BATCH = 8 };

struct bitmap {
  uint64_t low;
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

static inline int place_of(struct bitmap bitmap, int64_t index) {
  uint64_t offset = (uint64_t)index - bitmap.low, below = (UINT64_C(1) << offset % 64) - 1;
  return bitmap.before[offset / 64] + count_bits(bitmap.bits[offset / 64] & below);
}

/* Backwards, so that the first position stays; and in batches, since a load may have to wait until
 * the address of each earlier store is known. */
static void write_positions(struct bitmap bitmap, const int64_t *indices, int count,
                            int *positions) {
  for (; count >= BATCH; count -= BATCH) {
    int places[BATCH];
#pragma GCC unroll 8
    for (int j = 0; j < BATCH; j++) places[j] = place_of(bitmap, indices[count - 1 - j]);
#pragma GCC unroll 8
    for (int j = 0; j < BATCH; j++) positions[places[j]] = count - 1 - j;
  }
  while (count-- > 0) positions[place_of(bitmap, indices[count])] = count;
}

int xti_sort_dense(const int64_t *indices, int count, int64_t low, int64_t high, bool drop_repeats,
                   int64_t *sorted, int *positions) {
  uint64_t range = (uint64_t)high - (uint64_t)low;
  if (range / SPARSEST >= (uint64_t)count) return 0;
  int64_t words = (int64_t)(range / 64 + 1);
  struct bitmap bitmap = {(uint64_t)low,
                          .bits = xti_alloc_zeroed(words, sizeof(uint64_t) + sizeof(int))};
  if (!bitmap.bits) return 0;
  bitmap.before = (int *)(bitmap.bits + words);
  for (int i = 0; i < count; i++) {
    uint64_t offset = (uint64_t)indices[i] - bitmap.low;
    bitmap.bits[offset / 64] |= UINT64_C(1) << offset % 64;
  }
  int distinct = 0;
  for (int64_t w = 0; w < words; w++) {
    bitmap.before[w] = distinct;
    distinct += count_bits(bitmap.bits[w]);
  }
  if (distinct < count && !drop_repeats) {
    free(bitmap.bits);
    return 0;
  }
  write_positions(bitmap, indices, count, positions);
  for (int64_t w = 0; w < words; w++) {
    uint64_t first = bitmap.low + 64 * (uint64_t)w;
    for (uint64_t bits = bitmap.bits[w]; bits; bits &= bits - 1)
      *sorted++ = (int64_t)(first + (uint64_t)__builtin_ctzll(bits));
  }
  free(bitmap.bits);
  return distinct;
}
