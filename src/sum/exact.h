/* An accumulator that holds any sum of doubles without rounding. */
#ifndef XTI_SUM_EXACT_H
#define XTI_SUM_EXACT_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Digit i counts units of 2^(32 i - 1074). There is room for 2^64 times the largest double. */
enum { XTI_EXACT_DIGITS = 68 };

/* All members add up across ranks. */
struct xti_exact {
  int64_t digits[XTI_EXACT_DIGITS];
  int64_t nans, infinities[2]; /* not 0 if any were seen; positive, then negative */
  int64_t uncarried;           /* additions since the digits were last brought into range */
};

void xti_exact_start(struct xti_exact *sum);

/* A row of doubles or floats. The strides are in bytes. */
struct xti_summands {
  const void *values;
  int64_t count, stride;
  bool are_floats;
  const void *mask; /* NULL, or an entry for each value, which is left out if that is 0 */
  int64_t mask_stride;
  int mask_size; /* bytes in an entry: 1, 2, 4 or 8 */
};

/* Does no arithmetic on the values that are left out, so they may be signalling NaNs. */
void xti_exact_add(struct xti_exact *sum, const struct xti_summands *row);

/* Brings all digits but the last between 0 and 2^32, so that 2^31 such sums can be added. */
void xti_exact_carry(struct xti_exact *sum);

/* The nearest double. It spoils `sum`. */
double xti_exact_round(struct xti_exact *sum);

/* Collective: rounds each field's sum over all ranks into `results`, and spoils `sums`. A failure
 * that any rank has recorded in its current call reaches all; such a rank's arrays are not read,
 * and `num_fields` may be anything. Also checks `comm`, and that the library is running. */
int xti_exact_finish(struct xti_exact *sums, int num_fields, double *results, MPI_Comm comm);

#endif
