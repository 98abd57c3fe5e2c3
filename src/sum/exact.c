/* The accumulator is one long integer, so additions in any order give the same result. Values are
 * added block by block: in vectors if they are of like size (sum/vector.h), otherwise in one bin
 * for each exponent, and one by one where they are too few to pay for either. */
#include "sum/exact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "base/fpenv.h"
#include "base/lifecycle.h"
#include "sum/vector.h"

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

/* NULL where doubles are computed in a wider format, as on 32-bit x86. */
static xti_vector_sum_function *choose_vector_sum(void) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) return xti_vector_sum_avx2;
#endif
  return FLT_EVAL_METHOD == 2 ? NULL : xti_vector_sum_baseline;
}

static bool add_in_vectors(struct xti_exact *sum, xti_vector_sum_function *vector_sum,
                           const double *values, int count) {
  struct xti_vector_sum part;
  const int whole = count - count % XTI_VECTOR_SUM_STEP;
  if (!vector_sum || whole == 0 || !vector_sum(values, whole, &part)) return false;
  for (int level = 0; level < part.levels; level++)
    add_scaled(sum, (uint64_t)xti_abs(part.totals[level]),
               (unsigned)(part.exponent - XTI_VECTOR_SUM_SPACING * level - LOWEST_EXPONENT),
               part.totals[level] < 0);
  add_each(sum, values + whole, count - whole);
  return true;
}

/* Copies bits, and clears those that the mask leaves out. */
static inline __attribute__((always_inline)) void gather(struct xti_summands row, size_t size,
                                                         size_t mask_size, int64_t first, int count,
                                                         char *block) {
  for (int i = 0; i < count; i++) {
    uint64_t keep = mask_size == 0, bits = 0;
    memcpy(&bits, (const char *)row.values + (first + i) * row.stride, size);
    if (mask_size) memcpy(&keep, (const char *)row.mask + (first + i) * row.mask_stride, mask_size);
    bits &= -(uint64_t)(keep != 0);
    memcpy(block + (size_t)i * size, &bits, size);
  }
}

/* The values side by side, with 0 for those that the mask leaves out. They may be in `block`. */
static inline __attribute__((always_inline)) const void *
packed(const struct xti_summands *row, size_t size, int64_t first, int count, void *block) {
  if (!row->mask && row->stride == (int64_t)size)
    return (const char *)row->values + first * row->stride;
  switch (row->mask ? row->mask_size : 0) {
  case 0: gather(*row, size, 0, first, count, block); break;
  case 1: gather(*row, size, 1, first, count, block); break;
  case 2: gather(*row, size, 2, first, count, block); break;
  case 4: gather(*row, size, 4, first, count, block); break;
  default: gather(*row, size, 8, first, count, block);
  }
  return block;
}

static const double *as_doubles(const struct xti_summands *row, int64_t first, int count,
                                double *block) {
  if (!row->are_floats) return packed(row, sizeof(double), first, count, block);
  float gathered[XTI_VECTOR_SUM_BLOCK];
  const float *floats = packed(row, sizeof(float), first, count, gathered);
  /* Converting a signalling NaN raises "invalid", so the compiler must not do that before it masks.
   */
  __asm__("" : "+r"(floats) : : "memory");
  int i = 0;
  for (; i + XTI_VECTOR_SUM_STEP <= count; i += XTI_VECTOR_SUM_STEP)
    for (int k = 0; k < XTI_VECTOR_SUM_STEP; k++) block[i + k] = floats[i + k];
  for (; i < count; i++) block[i] = floats[i];
  return block;
}

void xti_exact_add(struct xti_exact *sum, const struct xti_summands *row) {
  xti_vector_sum_function *vector_sum = choose_vector_sum();
  double gathered[XTI_VECTOR_SUM_BLOCK];
  uint64_t bins[NUM_BINS];
  bool bins_in_use = false;
  struct xti_fp_state state;
  xti_fp_begin_exact(&state);
  for (int64_t first = 0; first < row->count; first += XTI_VECTOR_SUM_BLOCK) {
    const int length = (int)xti_min(row->count - first, XTI_VECTOR_SUM_BLOCK);
    const double *block = as_doubles(row, first, length, gathered);
    sum->uncarried += length;
    if (sum->uncarried > MAX_UNCARRIED) xti_exact_carry(sum);
    if (add_in_vectors(sum, vector_sum, block, length)) continue;
    if (!bins_in_use && row->count - first >= WORTH_BINS) {
      memset(bins, 0, sizeof bins);
      bins_in_use = true;
    }
    if (bins_in_use)
      add_to_bins(sum, bins, block, length);
    else
      add_each(sum, block, length);
  }
  xti_fp_end_exact(&state);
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
