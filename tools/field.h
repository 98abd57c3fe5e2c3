/* Fields whose every value says which point, level, field and round it belongs to. */
#ifndef TOOLS_FIELD_H
#define TOOLS_FIELD_H

#include "arrays.h"

struct layout {
  struct array slots; /* as in struct job */
  int levels, element_size;
  bool levels_fastest;
};

/* The bits of a point's value, or of the filler for an index below 1. */
uint64_t field_hash(Xt_int index, int level, uint64_t tag, uint64_t filler);

int64_t field_bytes(const struct layout *layout);

/* Gives the first `num_known` slots their points' values. All others, and those without a point,
 * get a filler that equals no value. `tag` tells fields and rounds apart, `filler` arrays. */
void field_fill(const struct layout *layout, void *data, int64_t num_known, uint64_t tag,
                uint64_t filler);

/* The number of values that differ from what field_fill gives with all slots known. */
int64_t field_count_wrong(const struct layout *layout, const void *data, uint64_t tag,
                          uint64_t filler);

#endif
