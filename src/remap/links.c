/* Tables of links. */
#include "remap/links.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"

int xti_links_init(struct xti_links *links, int64_t capacity, int width) {
  *links = (struct xti_links){.width = width};
  if (capacity > INT_MAX)
    return xti_fail(XT_ERR_RANGE, "would hold %" PRId64 " links, and the limit for a rank is %d",
                    capacity, INT_MAX);
  links->dst = xti_alloc(capacity, sizeof *links->dst);
  links->src = xti_alloc(capacity, sizeof *links->src);
  links->values = xti_alloc(capacity * width, sizeof *links->values);
  return links->dst && links->src && links->values ? 0 : XT_ERR_MEMORY;
}

void xti_links_clear(struct xti_links *links) {
  free(links->dst);
  free(links->src);
  free(links->values);
  *links = (struct xti_links){.width = links->width};
}

void xti_links_append(struct xti_links *links, const struct xti_links *from, int64_t first,
                      int64_t count) {
  if (count == 0) return;
  const size_t link_size = (size_t)links->width * sizeof *links->values;
  double *values = links->values + links->count * links->width;
  memcpy(links->dst + links->count, from->dst + first, (size_t)count * sizeof *links->dst);
  memcpy(links->src + links->count, from->src + first, (size_t)count * sizeof *links->src);
  if (from->width == links->width)
    memcpy(values, from->values + first * from->width, (size_t)count * link_size);
  for (int64_t i = 0; from->width != links->width && i < count; i++)
    memcpy(values + i * links->width, from->values + (first + i) * from->width, link_size);
  links->count += count;
}

int xti_links_sort(struct xti_links *links) {
  int64_t sorted = 1;
  while (sorted < links->count && links->dst[sorted - 1] <= links->dst[sorted]) sorted++;
  if (sorted >= links->count) return 0;

  const int64_t width = links->width;
  struct xti_links result = {0};
  int *origins = xti_alloc(links->count, sizeof *origins);
  if (origins && !xti_links_init(&result, links->count, links->width) &&
      !xti_sort_copy(links->dst, (int)links->count, result.dst, origins)) {
    for (; result.count < links->count; result.count++) {
      const int origin = origins[result.count];
      result.src[result.count] = links->src[origin];
      for (int k = 0; k < width; k++)
        result.values[result.count * width + k] = links->values[origin * width + k];
    }
    const struct xti_links unsorted = *links;
    *links = result;
    result = unsorted;
  }
  xti_links_clear(&result);
  free(origins);
  return xti_status();
}
