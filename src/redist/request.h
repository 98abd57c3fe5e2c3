/* What every kind of Xt_request starts with. */
#ifndef XTI_REDIST_REQUEST_H
#define XTI_REDIST_REQUEST_H

#include <crosstide/exchange.h>
#include <stdbool.h>

struct Xt_request_ {
  /* Makes progress, to the end if `wait`. Once complete, it frees the request and returns true.
   * Failures are recorded, and count as completion. */
  bool (*finish)(Xt_request request, bool wait);
};

#endif
