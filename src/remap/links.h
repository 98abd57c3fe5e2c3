/* Links as a table, and the object behind Xt_weights. */
#ifndef XTI_REMAP_LINKS_H
#define XTI_REMAP_LINKS_H

#include <crosstide/remap.h>

struct xti_links {
  int64_t count;
  int width; /* weights a link */
  Xt_int *dst, *src;
  double *values;
};

struct Xt_weights_ {
  struct xti_links links; /* by ascending destination */
  struct Xt_links shown;  /* the same, for xt_weights_get_links; it owns its name */
};

/* Gives the table room for `capacity` links, and none yet. Always follow with xti_links_clear. */
int xti_links_init(struct xti_links *links, int64_t capacity, int width);
void xti_links_clear(struct xti_links *links);

/* Appends `count` links, from number `first` of a table that is at least as wide. */
void xti_links_append(struct xti_links *links, const struct xti_links *from, int64_t first,
                      int64_t count);

/* A stable sort by destination, in linear time. */
int xti_links_sort(struct xti_links *links);

#endif
