/* What one side of an exchange has to do to its arrays, in the host's terms. */
#ifndef XTI_DEVICE_WORK_H
#define XTI_DEVICE_WORK_H

#include "plan/fill.h"
#include "plan/message.h"
#include "plan/product.h"

enum xti_work_kind { XTI_PACKS, XTI_STORES, XTI_COMBINES, XTI_COMBINES_IN_ORDER };

struct xti_gpu_work {
  enum xti_work_kind kind;
  int num_arrays;
  char *const *bases;
  bool arrays_may_meet; /* two of them may share a place, which depends on their addresses */

  int num_messages;
  const struct xti_message **messages;
  int own_message; /* the one to or from this rank, or -1 */

  /* For a destination. */
  const struct xti_fills *fills;
  const struct xti_product *products;
  int num_products;
};

#endif
