/* The weight of a part of a message. Both ends give the same factor, and the receiver applies it
 * (plan/weigh.h). So the reverse of a redist is its transposed matrix. */
#ifndef XTI_PLAN_WEIGHT_H
#define XTI_PLAN_WEIGHT_H

#include <stdbool.h>
#include <stdint.h>

#include "op/number.h"

struct xti_weight {
  /* This end's doubles travel as floats (plan/convert.h). Such a part has no factor. */
  bool converts;
  /* -1, 1/2 or -1/2. It is 0 for values that are taken as they come, numbers or not. */
  double factor;
  enum xti_number number; /* what the values are made of, if there is a factor */
  /* If not 0, the number of a sum of two terms with factors of 1/2 or -1/2: two segments, in any of
   * a rank's incoming messages, with the same places in the same order. The places get one value,
   * which is rounded once. */
  uint64_t sum;
  bool repeats_places; /* set for one of the two, so that the places are counted once */
  /* If not 0, the factor is 1, and the values are operands of the schedule's product with this
   * number, counted from 1 (plan/product.h). The receiver's places then lie among those. */
  int product;
};

#define XTI_NO_WEIGHT ((struct xti_weight){0})

static inline bool xti_is_weighted(struct xti_weight weight) { return weight.factor != 0; }

#endif
