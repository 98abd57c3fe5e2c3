#include "redist/builder.h"

#include "base/alloc.h"
#include "redist/redist.h"

struct xti_message_part *xti_builder_add(struct xti_builder *builder, enum xti_direction direction,
                                         int rank, struct xti_pattern *bytes) {
  int64_t *capacity = &builder->capacity[direction];
  if (builder->count[direction] == *capacity) {
    *capacity = 2 * *capacity + 8;
    builder->parts[direction] =
        xti_resize_vital(builder->parts[direction], *capacity, sizeof(struct xti_message_part));
  }
  struct xti_message_part *part = &builder->parts[direction][builder->count[direction]++];
  *part = (struct xti_message_part){.rank = rank, .bytes = bytes};
  return part;
}

static void add_parts(struct xti_schedule *schedule, enum xti_direction direction,
                      const struct xti_message_part *parts, int64_t count) {
  int *ranks = xti_resize_vital(NULL, count, sizeof *ranks);
  for (int64_t i = 0; i < count; i++) ranks[i] = parts[i].rank;
  xti_schedule_set_ranks(schedule, direction, ranks, count);
  for (int64_t i = 0; i < count; i++)
    xti_schedule_find(schedule, direction, parts[i].rank)->message.num_segments++;
  if (xti_schedule_allocate_segments(schedule, direction)) return;
  for (int weighted = 0; weighted < 2; weighted++)
    for (const struct xti_message_part *part = parts; part < parts + count; part++) {
      if (xti_is_weighted(part->weight) != weighted) continue;
      struct xti_route *route = xti_schedule_find(schedule, direction, part->rank);
      xti_message_append(&route->message, part->array, part->weight,
                         xti_pattern_retain(part->bytes));
      route->block_sizes += part->block_sizes;
      if (part->weight.sum > schedule->last_sum) schedule->last_sum = part->weight.sum;
    }
  xti_schedule_merge_segments(schedule, direction);
}

static void free_parts(struct xti_builder *builder, enum xti_direction direction) {
  for (int64_t i = 0; i < builder->count[direction]; i++)
    xti_pattern_release(builder->parts[direction][i].bytes);
  free(builder->parts[direction]);
  builder->parts[direction] = NULL;
  builder->count[direction] = builder->capacity[direction] = 0;
}

void xti_builder_clear(struct xti_builder *builder) {
  free_parts(builder, XTI_OUT);
  free_parts(builder, XTI_IN);
  xti_fills_clear(&builder->fills);
}

Xt_redist xti_redist_build(struct xti_builder *builder, const struct Xt_config_ *config) {
  struct xti_schedule *schedule = xti_schedule_new(builder->num_arrays ? builder->num_arrays : 1);
  schedule->products = builder->products;
  schedule->num_products = builder->num_products;
  for (int a = 0; a < schedule->num_arrays; a++)
    schedule->arrays[a] =
        (struct xti_array_use){.forms = {builder->forms[XTI_OUT], builder->forms[XTI_IN]},
                               .from_bytes = builder->from_bytes};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    add_parts(schedule, direction, builder->parts[direction], builder->count[direction]);
    free_parts(builder, direction);
  }
  schedule->fills = builder->fills;
  builder->fills = (struct xti_fills){0};
  if (!builder->comm) {
    xti_schedule_release(schedule);
    return NULL;
  }
  return xti_redist_new(builder->comm, schedule, config,
                        (struct xti_redist_origin){.unmatched = builder->unmatched,
                                                   .keeps_order = builder->keeps_order,
                                                   .distinct = builder->distinct,
                                                   .is_fresh = true,
                                                   .map_id = builder->map_id,
                                                   .cache_size = -1,
                                                   .kind = builder->kind,
                                                   .stage_of = builder->stage_of,
                                                   .start = builder->start});
}
