/* Small integer helpers, and arithmetic that notices overflow. */
#ifndef XTI_BASE_ARITH_H
#define XTI_BASE_ARITH_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t xti_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t xti_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t xti_abs(int64_t a) { return a < 0 ? -a : a; }

/* Quotients rounded down and up, for a positive divisor. */
static inline int64_t xti_floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static inline int64_t xti_ceil_div(int64_t a, int64_t b) { return a / b + (a % b > 0); }

static inline int64_t xti_gcd(int64_t a, int64_t b) {
  for (a = xti_abs(a), b = xti_abs(b); b != 0;) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* These set `*overflow` and never clear it, so that one test serves a whole formula. */
static inline int64_t xti_add(int64_t a, int64_t b, bool *overflow) {
  int64_t sum;
  *overflow |= __builtin_add_overflow(a, b, &sum);
  return sum;
}

static inline int64_t xti_mul(int64_t a, int64_t b, bool *overflow) {
  int64_t product;
  *overflow |= __builtin_mul_overflow(a, b, &product);
  return product;
}

/* Folds a value into a running hash. */
static inline uint64_t xti_hash(uint64_t hash, uint64_t value) {
  hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

#endif
