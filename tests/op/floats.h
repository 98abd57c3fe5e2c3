/* Special values and the processor's modes, for tests that may be built with -Ofast. There the
 * compiler assumes that no value is NaN, infinite or -0, so these are made and compared as bits. */
#ifndef TESTS_OP_FLOATS_H
#define TESTS_OP_FLOATS_H

#include <fenv.h>
#include <float.h>
#include <string.h>

#include "support/harness.h"

#define NEGATIVE (UINT64_C(1) << 63)
#define INFINITE (UINT64_C(0x7ff) << 52)
#define QUIET_NAN (UINT64_C(0xfff) << 51)
#define SIGNALLING_NAN (INFINITE | 1)

/* What debug builds of models trap. */
enum { SERIOUS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static inline double double_of(uint64_t bits) {
  const volatile union {
    uint64_t bits;
    double value;
  } both = {.bits = bits};
  return both.value;
}

static inline uint64_t bits_of(double value) {
  const volatile union {
    uint64_t bits;
    double value;
  } both = {.value = value};
  return both.bits;
}

/* All NaNs count as equal. */
static inline void assert_bits(double got, double wanted) {
  const bool both_nan =
      (bits_of(got) & ~NEGATIVE) > INFINITE && (bits_of(wanted) & ~NEGATIVE) > INFINITE;
  if (!both_nan && bits_of(got) != bits_of(wanted)) ck_abort_msg("%a instead of %a", got, wanted);
}

#if defined __x86_64__ || defined __aarch64__
enum { CAN_FLUSH = true };
#else
enum { CAN_FLUSH = false };
#endif

/* Also clears the flags and turns off all traps. */
static inline void set_modes(int rounding, bool flushes) {
  fesetenv(FE_DFL_ENV);
  fesetround(rounding);
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x8040U) | (flushes ? 0x8040U : 0));
#elif defined __aarch64__
  uint64_t modes;
  __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
  __asm__ volatile("msr fpcr, %0" : : "r"((modes & ~(1U << 24)) | (uint64_t)flushes << 24));
#else
  (void)flushes;
#endif
}

static inline void raise_inexact(void) {
  volatile double value = 1;
  value = value + DBL_MIN;
}

/* Judges by what arithmetic does, and leaves the flags as they were. */
static inline void assert_modes(int rounding, bool flushes) {
  fenv_t environment;
  fegetenv(&environment);
  volatile double tiny = DBL_TRUE_MIN, small = DBL_MIN, one = 1;
  volatile double twice = tiny + tiny, above = one + small, below = one - small;
  ck_assert((bits_of(twice) == 0) == (flushes && CAN_FLUSH));
  ck_assert((above > 1) == (rounding == FE_UPWARD));
  ck_assert((below < 1) == (rounding == FE_DOWNWARD || rounding == FE_TOWARDZERO));
  fesetenv(&environment);
}

#endif
