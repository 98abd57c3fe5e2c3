/* Arithmetic that gives the same bits in every program. Two things outside the source can change
 * it: modes of the processor that the program has set, such as the flush-to-zero of Intel's
 * compilers and -Ofast, and a compiler that reorders or fuses operations.
 *
 * The modes are read on each call, which takes a few cycles, and written only if they are wrong.
 * Compilers do not know that arithmetic depends on them. So between a call here and its partner,
 * compute only on values that are loaded from memory, and store the results. */
#ifndef XTI_BASE_FPENV_H
#define XTI_BASE_FPENV_H

#include <stdbool.h>
#include <stdint.h>

/* The build passes flags that say the same. These hold where those were lost. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#if defined __x86_64__ && __clang_major__ >= 12
#pragma float_control(precise, on)
#pragma clang fp reassociate(off) contract(off)
#endif
#endif

/* Each makes the compiler forget how a variable got its value, so that it can neither fuse nor
 * reorder across this point. The second, for floats, doubles and their vectors, costs nothing. */
#define XTI_FP_BARRIER_IN_MEMORY(variable) __asm__("" : "+m"(variable))
#if defined __x86_64__ && defined __SSE2_MATH__
#define XTI_FP_BARRIER(variable) __asm__("" : "+x"(variable))
#elif defined __aarch64__
#define XTI_FP_BARRIER(variable) __asm__("" : "+w"(variable))
#else
#define XTI_FP_BARRIER(variable) XTI_FP_BARRIER_IN_MEMORY(variable)
#endif

#if defined __x86_64__ || defined __aarch64__

#ifdef __x86_64__

/* MXCSR holds both modes and flags. The x87 unit, which has the long doubles, never flushes. */
enum {
  XTI_FP_FLUSH_BITS = 0x8040,    /* flush-to-zero, and denormals-are-zero */
  XTI_FP_ROUNDING_BITS = 0x6000, /* 0 is to nearest */
  XTI_FP_INEXACT_BITS = 0x1020   /* its trap is masked, and its flag is raised */
};

static inline uint64_t xti_fp_read_modes(void) {
  uint32_t word;
  __asm__ volatile("stmxcsr %0" : "=m"(word) : : "memory");
  return word;
}

static inline void xti_fp_write_modes(uint64_t modes) {
  const uint32_t word = (uint32_t)modes;
  __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

static inline uint64_t xti_fp_exact_modes(uint64_t modes) {
  return (modes & ~(uint64_t)(XTI_FP_FLUSH_BITS | XTI_FP_ROUNDING_BITS)) | XTI_FP_INEXACT_BITS;
}

static inline uint64_t xti_fp_quiet_modes(uint64_t modes) {
  return xti_fp_exact_modes(modes) | 0x1f80; /* the masks of all traps */
}

static inline uint64_t xti_fp_read_flags(void) { return 0; }
static inline void xti_fp_write_flags(uint64_t flags) { (void)flags; }

#else

/* FPCR holds the modes, and FPSR the flags. */
enum {
  XTI_FP_FLUSH_BITS = 1 << 24 | 1, /* FZ and FIZ */
  XTI_FP_ROUNDING_BITS = 3 << 22,  /* 0 is to nearest */
  XTI_FP_INEXACT_BITS = 1 << 12    /* its trap is enabled */
};

static inline uint64_t xti_fp_read_modes(void) {
  uint64_t modes;
  __asm__ volatile("mrs %0, fpcr" : "=r"(modes) : : "memory");
  return modes;
}

static inline void xti_fp_write_modes(uint64_t modes) {
  __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory");
}

static inline uint64_t xti_fp_exact_modes(uint64_t modes) {
  return modes & ~(uint64_t)(XTI_FP_FLUSH_BITS | XTI_FP_ROUNDING_BITS | XTI_FP_INEXACT_BITS);
}

static inline uint64_t xti_fp_quiet_modes(uint64_t modes) {
  return xti_fp_exact_modes(modes) & ~UINT64_C(0x9f00); /* the bits that enable traps */
}

static inline uint64_t xti_fp_read_flags(void) {
  uint64_t flags;
  __asm__ volatile("mrs %0, fpsr" : "=r"(flags) : : "memory");
  return flags;
}

static inline void xti_fp_write_flags(uint64_t flags) {
  if (flags != xti_fp_read_flags()) __asm__ volatile("msr fpsr, %0" : : "r"(flags) : "memory");
}

#endif

/* Turns flushing off, and gives what xti_fp_restore_flushing needs. Exceptions that are raised in
 * between stay raised, and the rounding mode stays the program's. */
static inline uint64_t xti_fp_keep_subnormals(void) {
  const uint64_t modes = xti_fp_read_modes();
  const uint64_t flushing = modes & XTI_FP_FLUSH_BITS;
  if (flushing) xti_fp_write_modes(modes ^ flushing);
  return flushing;
}

static inline void xti_fp_restore_flushing(uint64_t flushing) {
  if (flushing) xti_fp_write_modes(xti_fp_read_modes() | flushing);
}

struct xti_fp_state {
  uint64_t modes, flags;
};

/* For algorithms that round on purpose on their way to an exact result: rounds to nearest, keeps
 * subnormals, and hides "inexact" from the program. */
static inline void xti_fp_begin_exact(struct xti_fp_state *saved) {
  saved->modes = xti_fp_read_modes();
  saved->flags = xti_fp_read_flags();
  const uint64_t exact = xti_fp_exact_modes(saved->modes);
  if (exact != saved->modes) xti_fp_write_modes(exact);
}

static inline void xti_fp_end_exact(const struct xti_fp_state *saved) {
  xti_fp_write_flags(saved->flags);
  if (xti_fp_exact_modes(saved->modes) != saved->modes) xti_fp_write_modes(saved->modes);
}

/* For a change of format: rounds to nearest, keeps subnormals, and hides every exception. */
static inline void xti_fp_begin_quiet(struct xti_fp_state *saved) {
  saved->modes = xti_fp_read_modes();
  saved->flags = xti_fp_read_flags();
  const uint64_t quiet = xti_fp_quiet_modes(saved->modes);
  if (quiet != saved->modes) xti_fp_write_modes(quiet);
}

static inline void xti_fp_end_quiet(const struct xti_fp_state *saved) {
  xti_fp_write_flags(saved->flags);
  if (xti_fp_read_modes() != saved->modes) xti_fp_write_modes(saved->modes);
}

#else /* Elsewhere there is only what C offers, which has no word for flushing. */

#include <fenv.h>

static inline uint64_t xti_fp_keep_subnormals(void) { return 0; }
static inline void xti_fp_restore_flushing(uint64_t flushing) { (void)flushing; }

struct xti_fp_state {
  fenv_t environment;
};

static inline void xti_fp_begin_exact(struct xti_fp_state *saved) {
  fegetenv(&saved->environment);
  fesetenv(FE_DFL_ENV);
}

static inline void xti_fp_end_exact(const struct xti_fp_state *saved) {
  fesetenv(&saved->environment);
}

static inline void xti_fp_begin_quiet(struct xti_fp_state *saved) { xti_fp_begin_exact(saved); }
static inline void xti_fp_end_quiet(const struct xti_fp_state *saved) { xti_fp_end_exact(saved); }

#endif

#endif
