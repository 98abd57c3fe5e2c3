/* Fills test fields with values that are hashed from their indices, and checks them. */
#include "field.h"

#include <string.h>

/* A value is the low bytes of this. The lowest bit tells values from fillers, and the cleared bits
 * keep a float and a double finite. */
uint64_t field_hash(Xt_int index, int level, uint64_t tag, uint64_t filler) {
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15),
                 finite = ~(UINT64_C(1) << 62 | UINT64_C(1) << 30);
  uint64_t hash =
      ((index > 0 ? tag * odd + (uint64_t)index : filler) * odd + (uint64_t)level) * odd;
  hash = (hash ^ hash >> 32) * odd;
  return ((hash ^ hash >> 32) << 1 | (index > 0)) & finite;
}

int64_t field_bytes(const struct layout *layout) {
  return layout->slots.count * layout->levels * layout->element_size;
}

/* Visits the values in the order of memory: writes them to `out`, or counts those that `in` lacks.
 */
static int64_t visit(const struct layout *layout, char *out, const char *in, int64_t num_known,
                     uint64_t tag, uint64_t filler) {
  const bool columns = layout->levels_fastest;
  const int64_t slots = layout->slots.count, outers = columns ? slots : layout->levels,
                inners = columns ? layout->levels : slots;
  int64_t wrong = 0, offset = 0;
  for (int64_t outer = 0; outer < outers; outer++)
    for (int64_t inner = 0; inner < inners; inner++, offset += layout->element_size) {
      const int64_t slot = columns ? outer : inner;
      const uint64_t wide = field_hash(slot < num_known ? layout->slots.items[slot] : 0,
                                       (int)(columns ? inner : outer), tag, filler);
      const uint32_t narrow = (uint32_t)wide;
      const bool is_wide = layout->element_size == sizeof wide;
      if (out)
        is_wide ? memcpy(out + offset, &wide, sizeof wide)
                : memcpy(out + offset, &narrow, sizeof narrow);
      else if (in)
        wrong += is_wide ? memcmp(in + offset, &wide, sizeof wide) != 0
                         : memcmp(in + offset, &narrow, sizeof narrow) != 0;
    }
  return wrong;
}

void field_fill(const struct layout *layout, void *data, int64_t num_known, uint64_t tag,
                uint64_t filler) {
  visit(layout, data, NULL, num_known, tag, filler);
}

int64_t field_count_wrong(const struct layout *layout, const void *data, uint64_t tag,
                          uint64_t filler) {
  return visit(layout, NULL, data, layout->slots.count, tag, filler);
}
