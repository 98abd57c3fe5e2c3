/* Whether a decomposition lists its grid's sizes fastest or slowest first. */
#ifndef TOOLS_SIZE_ORDER_H
#define TOOLS_SIZE_ORDER_H

#include "dump.h"

/* What the file states or its indices show, or ORDER_UNKNOWN. Where both orders give the same grid,
 * it is FASTEST_FIRST. */
enum size_order size_order_of(const struct dump *dump);

#endif
