/* Making single nodes, for the files of this folder. */
#ifndef XTI_PATTERN_NODE_H
#define XTI_PATTERN_NODE_H

#include "pattern/pattern.h"

struct xti_table *xti_table_new(int64_t count);
struct xti_table *xti_table_retain(struct xti_table *table);

/* Each consumes its table and its child. */
struct xti_pattern *xti_node_list(struct xti_table *table, int64_t count, int64_t stride,
                                  struct xti_pattern *child);
struct xti_pattern *xti_node_runs(struct xti_table *table, int64_t count, int64_t stride,
                                  struct xti_element *element);
struct xti_pattern *xti_node_run(int64_t start, int64_t length, struct xti_element *element);
struct xti_pattern *xti_node_item(struct xti_pattern *child, struct xti_element *element);

/* Records that an offset passed the limit, and gives NULL. */
struct xti_pattern *xti_node_overflow(void);

/* Where run `index` of an XTI_RUNS node begins in the stream, in units of its stride. */
static inline int xti_runs_before(const struct xti_pattern *runs, int64_t index) {
  return index ? runs->table->values[runs->count + index - 1] : 0;
}

#endif
