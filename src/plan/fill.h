/* A fill stores one value to the places of a destination array that no message reaches: ghosts that
 * face no owner, or points that nobody holds. */
#ifndef XTI_PLAN_FILL_H
#define XTI_PLAN_FILL_H

#include "pattern/pattern.h"

struct xti_fill {
  int array;
  struct xti_pattern *places; /* of whole elements */
  char *value;                /* one element, packed */
  int64_t value_size;
};

/* Start from {0}. */
struct xti_fills {
  struct xti_fill *list;
  int64_t count, capacity;
};

/* Consumes `places`. `element` points to one element as it lies in memory, which `item` describes.
 */
int xti_fills_add(struct xti_fills *fills, int array, struct xti_pattern *places,
                  const struct xti_pattern *item, const void *element);
/* The same with the value of another fill. */
int xti_fills_add_like(struct xti_fills *fills, int array, struct xti_pattern *places,
                       const struct xti_fill *other);
void xti_fills_clear(struct xti_fills *fills);

/* Makes the plans, which xti_fills_store needs. */
int xti_fills_plan(const struct xti_fills *fills);
void xti_fills_store(const struct xti_fills *fills, char *const *bases);

#endif
