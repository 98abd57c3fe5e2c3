/* Sums a block of doubles exactly, in two passes of vector instructions. It is used wherever the
 * values lie within a factor of 2^154 of one another, as those of a physical field do.
 *
 * The first pass finds the range of the exponents. The second cuts each value into up to four
 * levels of 52 bits. Adding 1.5 * 2^(u + 52) to a smaller value rounds it to a multiple of 2^u, and
 * leaves that multiple in the low bits of the result, where integers add it up. What the rounding
 * left out is exact, and goes to the next level. */
#include "sum/vector.h"

#include <string.h>

#include "base/fpenv.h"

#ifdef __AVX2__
enum { VECTOR = 32 };
#else
enum { VECTOR = 16 };
#endif
#ifndef VECTOR_SUM
#define VECTOR_SUM xti_vector_sum_baseline
#endif

enum { LANES = VECTOR / 8, QUARTERS = VECTOR / 2, PREFETCH = XTI_VECTOR_SUM_BLOCK * 8 };

typedef double reals __attribute__((vector_size(VECTOR), aligned(8), may_alias));
typedef uint64_t words __attribute__((vector_size(VECTOR)));
typedef int16_t quarters __attribute__((vector_size(VECTOR)));

static inline quarters larger(quarters a, quarters b) {
  quarters result;
  for (int i = 0; i < QUARTERS; i++) result[i] = (int16_t)(a[i] > b[i] ? a[i] : b[i]);
  return result;
}

static int largest_exponent(quarters maxima) {
  int largest = 0;
  for (int lane = 0; lane < LANES; lane++) {
    int exponent = (int)(((words)maxima)[lane] >> 52);
    if (exponent > largest) largest = exponent;
  }
  return largest;
}

/* Bounds the biased exponents of the values other than zero. Only the top 16 bits of each value
 * matter, and every vector unit has a maximum for those. Negating the bits reverses their order,
 * except that zero stays lowest. */
static void find_exponents(const double *values, int count, int *lowest, int *highest) {
  quarters high = {0}, low = {0};
  for (int i = 0; i < count; i += LANES) {
    words bits = (words) * (const reals *)(values + i);
    high = larger(high, (quarters)(bits & INT64_MAX));
    low = larger(low, (quarters)(-bits & INT64_MAX));
  }
  *highest = largest_exponent(high);
  *lowest = 2047 - largest_exponent(low);
}

static inline __attribute__((always_inline)) void
add_levels(const double *values, int count, int levels, struct xti_vector_sum *sum) {
  words shifters[XTI_VECTOR_SUM_LEVELS], totals[XTI_VECTOR_SUM_LEVELS] = {{0}};
  for (int level = 0; level < levels; level++) {
    int biased = sum->exponent - XTI_VECTOR_SUM_SPACING * level + 52 + 1023;
    shifters[level] = (words){0} + ((uint64_t)biased << 52 | UINT64_C(1) << 51);
  }
  for (int i = 0; i < count; i += LANES) {
    __builtin_prefetch((const void *)((uintptr_t)(values + i) + PREFETCH));
    reals rest = *(const reals *)(values + i);
#pragma GCC unroll 4
    for (int level = 0; level < levels; level++) {
      reals shifted = rest + (reals)shifters[level];
      /* In algebra all of this cancels, and a compiler that may reorder would drop it. */
      XTI_FP_BARRIER(shifted);
      totals[level] += (words)shifted;
      if (level == levels - 1) break;
      reals rounded = shifted - (reals)shifters[level];
      XTI_FP_BARRIER(rounded);
      rest -= rounded;
      XTI_FP_BARRIER(rest);
    }
  }
  for (int level = 0; level < levels; level++) {
    uint64_t total = -(uint64_t)count * shifters[level][0];
    for (int lane = 0; lane < LANES; lane++) total += totals[level][lane];
    memcpy(&sum->totals[level], &total, sizeof total);
  }
}

bool VECTOR_SUM(const double *values, int count, struct xti_vector_sum *sum) {
  int lowest, highest;
  find_exponents(values, count, &lowest, &highest);
  sum->levels = 0;
  if (highest == 0 && lowest == 2047) return true; /* all zero */
  /* The first level takes 51 bits of the largest value, and the last reaches the lowest bit. */
  int levels = 2 + (highest - lowest + 1) / XTI_VECTOR_SUM_SPACING;
  sum->exponent = highest - 1022 - 51;
  /* Subnormals are left to the integer code: they are slow, and a processor may flush them. */
  if (levels > XTI_VECTOR_SUM_LEVELS || sum->exponent + 53 > 1023 ||
      sum->exponent - XTI_VECTOR_SUM_SPACING * (levels - 1) < -1022)
    return false;
  sum->levels = levels;
  switch (levels) {
  case 2: add_levels(values, count, 2, sum); break;
  case 3: add_levels(values, count, 3, sum); break;
  default: add_levels(values, count, XTI_VECTOR_SUM_LEVELS, sum);
  }
  return true;
}
