/* Making, showing and freeing weights. */
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "remap/links.h"

/* It reads the bits, since a signalling NaN would trap. */
static bool is_finite(const double *value) {
  uint64_t bits;
  memcpy(&bits, value, sizeof bits);
  return (bits >> 52 & 0x7ff) != 0x7ff;
}

static bool are_valid(const struct Xt_links *given) {
  return !xti_check_array(given->src_indices, given->num_links, "src_indices") &&
         !xti_check_array(given->dst_indices, given->num_links, "dst_indices") &&
         !xti_check_array(given->values, given->num_links, "values") &&
         !xti_check_below(given->num_gradients, XT_MAX_GRADIENTS + 1, "num_gradients");
}

/* A fixed value may be a NaN, which marks points that have no data. */
static int check_values(const struct xti_links *links, const char *name) {
  for (int64_t i = 0; i < links->count; i++) {
    if (links->dst[i] < -XT_INT_MAX)
      return xti_fail(XT_ERR_RANGE, "has a link in %s whose destination is below -XT_INT_MAX",
                      name);
    for (int k = 0; k < links->width; k++)
      if (!is_finite(&links->values[i * links->width + k]) && links->src[i] != XT_FIXED_VALUE)
        return xti_fail(XT_ERR_ARGUMENT,
                        "has a weight that is not finite in %s, on the link from index %" XT_INT_FMT
                        " to %" XT_INT_FMT,
                        name, links->src[i], links->dst[i]);
  }
  return 0;
}

Xt_weights xt_weights_custom_new(const struct Xt_links *links) {
  XTI_API;
  if (xti_check_pointer(links, "links") || !are_valid(links)) return NULL;
  Xt_weights weights = xti_alloc_zeroed(1, sizeof *weights);
  if (!weights) return NULL;
  const char *name = links->name ? links->name : "its weights";
  const struct xti_links given = {links->num_links, 1 + links->num_gradients,
                                  (Xt_int *)links->dst_indices, (Xt_int *)links->src_indices,
                                  (double *)links->values};
  weights->shown = *links;
  weights->shown.name = xti_duplicate(name, (int64_t)strlen(name) + 1, 1);
  if (!xti_links_init(&weights->links, given.count, given.width) && !check_values(&given, name)) {
    xti_links_append(&weights->links, &given, 0, given.count);
    xti_links_sort(&weights->links);
  }
  weights->shown.src_indices = weights->links.src;
  weights->shown.dst_indices = weights->links.dst;
  weights->shown.values = weights->links.values;
  if (!xti_status()) return weights;
  xt_weights_delete(weights);
  return NULL;
}

Xt_weights xt_weights_new(int64_t num_links, const Xt_int *src_indices, const Xt_int *dst_indices,
                          const double *values) {
  XTI_API;
  return xt_weights_custom_new(&(struct Xt_links){.num_links = num_links,
                                                  .src_indices = src_indices,
                                                  .dst_indices = dst_indices,
                                                  .values = values});
}

int xt_weights_get_links(Xt_weights weights, struct Xt_links *links) {
  XTI_API;
  if (xti_check_pointer(weights, "weights") || xti_check_pointer(links, "links"))
    return xti_status();
  *links = weights->shown;
  return 0;
}

int xt_weights_delete(Xt_weights weights) {
  if (!weights) return 0;
  xti_links_clear(&weights->links);
  free((char *)weights->shown.name);
  free(weights);
  return 0;
}
