/* Values are added block by block: by splitting if they are of like size, otherwise in one bin for
 * each exponent, and one by one where they are too few to pay for either. */
#include "sum/exact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "base/lifecycle.h"
#include "sum/split.h"

enum {
  LOWEST_EXPONENT = -1074,
  NOT_FINITE = 2047,      /* the biased exponent of infinities and NaN */
  NUM_BINS = 4096,        /* for each sign and exponent */
  WORTH_BINS = 4096,      /* values */
  MAX_UNCARRIED = 1 << 29 /* additions, each of which moves a digit by less than 2^32 */
};

static const uint64_t FRACTION = (UINT64_C(1) << 52) - 1;

static uint64_t bits_at(const void *value) {
  uint64_t bits;
  memcpy(&bits, value, sizeof bits);
  return bits;
}

/* A finite value is its significand times 2^position, in units of the smallest subnormal. */
static uint64_t significand_of(uint64_t bits) {
  return (bits & FRACTION) | (uint64_t)((bits >> 52 & NOT_FINITE) != 0) << 52;
}

static unsigned position_of(unsigned biased) { return biased - (biased != 0); }

void xti_exact_start(struct xti_exact *sum) { memset(sum, 0, sizeof *sum); }

void xti_exact_carry(struct xti_exact *sum) {
  int64_t carry = 0;
  for (int i = 0; i < XTI_EXACT_DIGITS - 1; i++) {
    carry += sum->digits[i];
    sum->digits[i] = carry & UINT32_MAX;
    carry >>= 32;
  }
  sum->digits[XTI_EXACT_DIGITS - 1] += carry;
  sum->uncarried = 0;
}

static inline void add_scaled(struct xti_exact *sum, uint64_t magnitude, unsigned position,
                              bool negative) {
  int64_t *digits = sum->digits + position / 32, sign = negative ? -1 : 1;
  uint64_t upper = magnitude >> (32 - position % 32);
  digits[0] += sign * (uint32_t)(magnitude << position % 32);
  digits[1] += sign * (uint32_t)upper;
  digits[2] += sign * (uint32_t)(upper >> 32);
}

static void note_not_finite(struct xti_exact *sum, uint64_t bits) {
  *(bits & FRACTION ? &sum->nans : &sum->infinities[bits >> 63]) = 1;
}

static void add_each(struct xti_exact *sum, const double *values, int count) {
  for (int i = 0; i < count; i++) {
    uint64_t bits = bits_at(values + i);
    unsigned biased = bits >> 52 & NOT_FINITE;
    if (biased == NOT_FINITE)
      note_not_finite(sum, bits);
    else
      add_scaled(sum, significand_of(bits), position_of(biased), bits >> 63);
  }
}

static void add_to_bins(struct xti_exact *sum, uint64_t *bins, const double *values, int count) {
  for (int i = 0; i < count; i++) {
    uint64_t bits = bits_at(values + i), bin = bits >> 52;
    if (__builtin_expect(__builtin_add_overflow(bins[bin], significand_of(bits), &bins[bin]), 0))
      add_scaled(sum, 1, position_of(bin & NOT_FINITE) + 64, bits >> 63);
  }
  /* One block cannot overflow these two bins. */
  if (!bins[NOT_FINITE] && !bins[NUM_BINS - 1]) return;
  bins[NOT_FINITE] = bins[NUM_BINS - 1] = 0;
  for (int i = 0; i < count; i++)
    if ((bits_at(values + i) >> 52 & NOT_FINITE) == NOT_FINITE)
      note_not_finite(sum, bits_at(values + i));
}

static void empty_bins(struct xti_exact *sum, const uint64_t *bins) {
  for (unsigned bin = 0; bin < NUM_BINS; bin++)
    if (bins[bin]) add_scaled(sum, bins[bin], position_of(bin & NOT_FINITE), bin > NOT_FINITE);
  sum->uncarried += NUM_BINS;
}

/* NULL unless doubles round to nearest, operation by operation. */
static xti_split_function *splitter(void) {
#if FLT_EVAL_METHOD == 0 && !defined __FAST_MATH__ && !defined __ASSOCIATIVE_MATH__
  volatile double one = 1;
  if (one + DBL_EPSILON / 4 != one - DBL_EPSILON / 8) return NULL;
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) return xti_split_avx2;
#endif
  return xti_split_baseline;
#else
  return NULL;
#endif
}

static bool add_by_splitting(struct xti_exact *sum, xti_split_function *split_block,
                             const double *values, int count) {
  struct xti_split split;
  int whole = count - count % XTI_SPLIT_STEP;
  if (!split_block || whole == 0 || !split_block(values, whole, &split)) return false;
  for (int level = 0; level < split.levels; level++)
    add_scaled(sum, (uint64_t)xti_abs(split.totals[level]),
               (unsigned)(split.exponent - XTI_SPLIT_SPACING * level - LOWEST_EXPONENT),
               split.totals[level] < 0);
  add_each(sum, values + whole, count - whole);
  return true;
}

struct row {
  const char *values, *mask;
  int64_t stride, mask_stride;
  int mask_size;
};

static inline __attribute__((always_inline)) void gather(struct row row, size_t mask_size,
                                                         int64_t first, int count, double *block) {
  for (int i = 0; i < count; i++) {
    uint64_t keep = mask_size == 0, bits = bits_at(row.values + (first + i) * row.stride);
    if (mask_size) memcpy(&keep, row.mask + (first + i) * row.mask_stride, mask_size);
    bits &= -(uint64_t)(keep != 0);
    memcpy(block + i, &bits, sizeof bits);
  }
}

/* The values side by side, with 0 for those that the mask leaves out. */
static const double *block_of(struct row row, int64_t first, int count, double *block) {
  if (!row.mask && row.stride == sizeof(double)) return (const double *)row.values + first;
  switch (row.mask ? row.mask_size : 0) {
  case 0: gather(row, 0, first, count, block); break;
  case 1: gather(row, 1, first, count, block); break;
  case 2: gather(row, 2, first, count, block); break;
  case 4: gather(row, 4, first, count, block); break;
  default: gather(row, 8, first, count, block);
  }
  return block;
}

void xti_exact_add(struct xti_exact *sum, const double *values, int64_t count, int64_t stride,
                   const void *mask, int64_t mask_stride, int mask_size) {
  const struct row row = {(const char *)values, mask, stride, mask_stride, mask_size};
  xti_split_function *split_block = splitter();
  double gathered[XTI_SPLIT_BLOCK];
  uint64_t bins[NUM_BINS];
  bool bins_in_use = false;
  for (int64_t first = 0; first < count; first += XTI_SPLIT_BLOCK) {
    int length = (int)xti_min(count - first, XTI_SPLIT_BLOCK);
    const double *block = block_of(row, first, length, gathered);
    if ((sum->uncarried += length) > MAX_UNCARRIED) xti_exact_carry(sum);
    if (add_by_splitting(sum, split_block, block, length)) continue;
    if (!bins_in_use && count - first >= WORTH_BINS) {
      memset(bins, 0, sizeof bins);
      bins_in_use = true;
    }
    if (bins_in_use)
      add_to_bins(sum, bins, block, length);
    else
      add_each(sum, block, length);
  }
  if (bins_in_use) empty_bins(sum, bins);
}

/* The bits of the double nearest to a sum that is carried and not negative. */
static uint64_t round_magnitude(const int64_t *digits) {
  const uint64_t infinity = (uint64_t)NOT_FINITE << 52;
  int top = XTI_EXACT_DIGITS - 1;
  while (top > 1 && digits[top] == 0) top--;
  uint64_t leading = (uint64_t)digits[top] << 32 | (uint64_t)digits[top - 1];
  if (top == 1 && leading >> 53 == 0) return leading; /* subnormal, or in the first binade */
  if (top == XTI_EXACT_DIGITS - 1) return infinity;
  int spare = __builtin_clzll(leading);
  uint64_t next = top > 1 ? (uint64_t)digits[top - 2] << spare : 0;
  leading = leading << spare | next >> 32;
  bool more = (uint32_t)next != 0;
  for (int i = 0; i < top - 2; i++) more |= digits[i] != 0;
  uint64_t significand = leading >> 11, dropped = (leading & 0x7ff) | more;
  significand += dropped + (significand & 1) > 0x400;
  /* The significand's leading bit, and any carry out of it, add to the exponent. */
  uint64_t bits = ((uint64_t)(32 * (top - 1) - spare + 11) << 52) + significand;
  return bits < infinity ? bits : infinity;
}

double xti_exact_round(struct xti_exact *sum) {
  if (sum->nans || (sum->infinities[0] && sum->infinities[1])) return NAN;
  if (sum->infinities[0] || sum->infinities[1]) return sum->infinities[0] ? INFINITY : -INFINITY;
  xti_exact_carry(sum);
  bool negative = sum->digits[XTI_EXACT_DIGITS - 1] < 0;
  if (negative) {
    for (int i = 0; i < XTI_EXACT_DIGITS; i++) sum->digits[i] = -sum->digits[i];
    xti_exact_carry(sum);
  }
  uint64_t bits = round_magnitude(sum->digits) | (uint64_t)negative << 63;
  double result;
  memcpy(&result, &bits, sizeof result);
  return result;
}
