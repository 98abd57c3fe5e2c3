/* Constructors of single nodes, private to this folder. None of them searches for structure. */
#ifndef XTI_PATTERN_NODE_H
#define XTI_PATTERN_NODE_H

#include "pattern/pattern.h"

struct xti_place_table *xti_place_table_retain(struct xti_place_table *table);

/* Each consumes its table, its child or its parts, and retains its element. */
struct xti_pattern *xti_node_list(struct xti_place_table *table, int64_t count, int64_t stride,
                                  struct xti_pattern *child);
struct xti_pattern *xti_node_runs(struct xti_place_table *table, int64_t count, int64_t stride,
                                  struct xti_element *element);
struct xti_pattern *xti_node_item(struct xti_pattern *child, struct xti_element *element);
struct xti_pattern *xti_node_sequence(int64_t count, struct xti_pattern *const *parts);

/* Records that an offset passed the limit, and gives NULL. */
struct xti_pattern *xti_node_overflow(void);

#endif
