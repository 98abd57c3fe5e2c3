/* Test fields for a remap, and the check of its weighted sums. Levels lie slowest. */
#ifndef TOOLS_SUMS_H
#define TOOLS_SUMS_H

#include "field.h"

/* One rank's rows of struct job's degrees, neighbours and factors. */
struct sums {
  struct array degrees, sources, factors;
};

/* Gives each source a value from 1 to 2 that depends on its point, its level and `tag`. */
void sums_fill_source(const struct layout *layout, void *data, uint64_t tag);
void sums_clear_destination(const struct layout *layout, void *data);

/* The number of values that are off by more than rounding, or written although they have no links.
 */
int64_t sums_count_wrong(const struct sums *sums, const struct layout *layout, const void *data,
                         uint64_t tag);

#endif
