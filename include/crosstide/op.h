/** \file
 * Operators, for accumulating exchanges and for collectives. All of these functions are *local*.
 */
#ifndef CROSSTIDE_OP_H
#define CROSSTIDE_OP_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_op_ *Xt_op; /**< Combines one value into another. */

#ifdef __cplusplus
}
#endif

#endif
