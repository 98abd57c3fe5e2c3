/* Copies between an array of doubles and a packed buffer of floats.
 *
 * Positions and lengths here count the bytes of the floats, which are half of the array's. A double
 * is rounded to the nearest float whatever the program's modes, and no exception is raised. */
#ifndef XTI_PLAN_CONVERT_H
#define XTI_PLAN_CONVERT_H

#include <crosstide/op.h>

#include "plan/copy.h"

/* A range may start and end inside a float. `past_cache` is as for xti_pack. */
void xti_pack_floats(char *packed, const struct xti_cursor *from, int64_t bytes, bool past_cache);
/* So may this, provided that the parts of such a float are unpacked in order. */
void xti_unpack_floats(const struct xti_cursor *to, const char *packed, int64_t bytes);

/* As xti_combine, on whole elements of one or two doubles. */
int xti_combine_floats(Xt_op op, const struct xti_cursor *to, const char *packed, int64_t bytes);

#endif
