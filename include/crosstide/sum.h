/** \file
 * Exact sums: the same bits for every decomposition, order of values and number of ranks.
 *
 * The result is the true sum, rounded once to nearest, ties to even. It overflows to infinity only
 * if the true sum does. A NaN, or infinities of both signs, give NaN. A sum of zero is +0. Over an
 * intercommunicator, both groups contribute. The rounding mode and flush-to-zero have no effect.
 */
#ifndef CROSSTIDE_SUM_H
#define CROSSTIDE_SUM_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Gives every rank the sum of all ranks' values, with one MPI_Allreduce. *Collective.* */
int xt_sum_exact(const double *values, size_t count, double *sum, MPI_Comm comm);

/** xt_sum_exact() for several fields: `sums[f]` is the sum of `counts[f]` values at `fields[f]`. Up
 * to 16 fields take one MPI_Allreduce, and any greater number two. *Collective.* */
int xt_sum_exact_fields(int num_fields, const double *const *fields, const size_t *counts,
                        double *sums, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
