/* Works out each destination's sum in the file's order of links, and allows for another order. */
#include "sums.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double untouched = -0x1p60;

/* It has few enough bits to be a float too. */
static double source_value(Xt_int point, int level, uint64_t tag) {
  return 1 + (double)(field_hash(point, level, tag, 0) >> 8 & 0xfffff) / 0x100000;
}

static void store(const struct layout *layout, void *data, int64_t at, double value) {
  if (layout->element_size == sizeof(float))
    ((float *)data)[at] = (float)value;
  else
    ((double *)data)[at] = value;
}

void sums_fill_source(const struct layout *layout, void *data, uint64_t tag) {
  for (int level = 0; level < layout->levels; level++)
    for (int64_t slot = 0; slot < layout->slots.count; slot++)
      store(layout, data, level * layout->slots.count + slot,
            source_value(layout->slots.items[slot], level, tag));
}

void sums_clear_destination(const struct layout *layout, void *data) {
  for (int64_t at = 0; at < layout->levels * layout->slots.count; at++)
    store(layout, data, at, untouched);
}

static bool is_right(const struct sums *sums, int64_t first_link, int64_t degree, int level,
                     uint64_t tag, double value, bool is_float) {
  if (degree <= 0) return (value == untouched) == (degree == 0);
  double sum = 0;
  double magnitude = 0;
  for (int64_t link = first_link; link < first_link + degree; link++) {
    double factor;
    memcpy(&factor, &sums->factors.items[link], sizeof factor);
    const double term = factor * source_value(sums->sources.items[link], level, tag);
    sum += term;
    magnitude += fabs(term);
  }
  const double last_rounding = is_float ? fabs(sum) * FLT_EPSILON + FLT_MIN : 0;
  return fabs(value - sum) <= magnitude * (double)degree * DBL_EPSILON + last_rounding;
}

int64_t sums_count_wrong(const struct sums *sums, const struct layout *layout, const void *data,
                         uint64_t tag) {
  const bool is_float = layout->element_size == sizeof(float);
  int64_t wrong = 0;
  for (int level = 0; level < layout->levels; level++)
    for (int64_t slot = 0, link = 0; slot < layout->slots.count; slot++) {
      const int64_t at = level * layout->slots.count + slot;
      const int64_t degree = sums->degrees.items[slot];
      const double value = is_float ? ((const float *)data)[at] : ((const double *)data)[at];
      wrong += !is_right(sums, link, degree, level, tag, value, is_float);
      if (degree > 0) link += degree;
    }
  return wrong;
}
