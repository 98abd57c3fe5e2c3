/** \file
 * Operators, for accumulating exchanges and for collectives. All of these functions are *local*.
 *
 * An operator combines a later value, `in`, into an earlier one, `inout`. The built-in ones take
 * every predefined integer and real type of C and Fortran, and datatypes made of just one of those;
 * sum and product also take complex types. Integers wrap on overflow. The minimum or maximum of a
 * NaN and anything else is NaN, and raises no exception for a quiet one; -0 is less than +0. A
 * complex product is (ac - bd, ad + bc), with each operation rounded.
 *
 * Their results do not depend on compiler flags or on the processor's vectors, except for which NaN
 * a sum of two NaNs is. They keep subnormals even if the program flushes those to zero, and round
 * in the program's rounding mode. A user's function runs in the program's own modes.
 */
#ifndef CROSSTIDE_OP_H
#define CROSSTIDE_OP_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_op_ *Xt_op; /**< Combines one value into another. */

/** The built-in operators, by number. */
enum Xt_op_builtin { XT_OP_SUM, XT_OP_PROD, XT_OP_MIN, XT_OP_MAX };

/** The operator for a value of Xt_op_builtin. It needs no xt_initialize() and no deletion. */
Xt_op xt_op_builtin(int which);

#define XT_SUM xt_op_builtin(XT_OP_SUM)   /**< Adds. */
#define XT_PROD xt_op_builtin(XT_OP_PROD) /**< Multiplies. */
#define XT_MIN xt_op_builtin(XT_OP_MIN)   /**< Keeps the smaller value. */
#define XT_MAX xt_op_builtin(XT_OP_MAX)   /**< Keeps the larger value. */

/** Sets `inout[i] = inout[i] op in[i]` for `count` elements. Both buffers are aligned arrays in the
 * layout of `datatype`, and do not overlap. `inout` comes first, which is the reverse of
 * MPI_User_function. For collectives the operation must be associative. It must not communicate.
 * \return 0, or any other value to make the call fail with XT_ERR_OPERATOR */
typedef int (*Xt_op_function)(const void *in, void *inout, int count, MPI_Datatype datatype,
                              void *user_data);

/** Properties of a user's operator, to be added together. */
enum Xt_op_flags {
  /** Collectives may swap the operands, which saves a copy. */
  XT_OP_COMMUTES = 1,
  /** The function is given MPI_BYTE and a count of bytes, which covers whole elements. */
  XT_OP_RAW_BYTES = 2,
  /** `user_data` comes from `malloc`, and is freed with the operator. */
  XT_OP_OWNS_DATA = 4
};

/** An operator that calls `function` with `user_data`.
 * \param flags 0, or values of Xt_op_flags */
Xt_op xt_op_new(Xt_op_function function, int flags, void *user_data);

/** Frees an operator once no request uses it. It ignores NULL and the built-in ones. */
int xt_op_delete(Xt_op op);

#ifdef __cplusplus
}
#endif

#endif
