/* A remap sends each source point that a peer needs once, from each of its source arrays. */
#include "remap/lower.h"

#include <crosstide/exchange.h>

#include "base/alloc.h"
#include "base/error.h"
#include "pattern/element.h"

static struct xti_pattern *elements_at(struct xti_pattern *places, MPI_Datatype datatype) {
  int64_t extent = 0;
  struct xti_pattern *item = xti_pattern_of_element(datatype, &extent);
  return xti_pattern_expand(places, extent, item);
}

struct xti_pattern *xti_records_at(struct xti_pattern *places, int64_t size) {
  return xti_pattern_expand(places, size, elements_at(xti_pattern_run(0, size), MPI_BYTE));
}

static struct xti_pattern *columns_at(struct xti_pattern *places, MPI_Datatype datatype,
                                      int depth) {
  return xti_pattern_deepen(elements_at(places, datatype), depth);
}

/* The bytes of these elements, in each copy of one side's array. */
static struct xti_pattern *in_array(const struct xti_remap *remap, enum xti_direction side,
                                    struct xti_pattern *elements,
                                    const struct xti_placement *placement) {
  return xti_pattern_expand(xti_pattern_retain(placement->origins[side]), 1,
                            columns_at(elements, remap->datatypes[side], placement->depth));
}

static struct xti_pattern *row_targets(const struct xti_matrix *matrix) {
  const int count = matrix->num_rows + matrix->num_fixed;
  struct xti_place_table *targets = xti_place_table_new(count);
  if (!targets) return NULL;
  for (int row = 0; row < count; row++)
    targets->values[matrix->ordinals[row]] = matrix->targets[row];
  return xti_pattern_from_table(count, targets);
}

static void add_products(struct xti_builder *builder, struct xti_remap *remap,
                         const struct xti_placement *placement) {
  const struct xti_matrix *matrix = &remap->matrix.tables;
  if (xti_status() ||
      xti_reserve(&builder->products, &builder->product_capacity,
                  builder->num_products + matrix->num_outputs, sizeof *builder->products))
    return;
  struct xti_pattern *places = in_array(remap, XTI_IN, row_targets(matrix), placement);
  for (int output = 0; places && output < matrix->num_outputs; output++) {
    atomic_fetch_add(&remap->matrix.references, 1);
    builder->products[builder->num_products++] =
        (struct xti_product){.matrix = &remap->matrix,
                             .output = output,
                             .array = placement->first_array + output,
                             .depth = placement->depth,
                             .origins = {xti_pattern_retain(placement->origins[XTI_OUT]),
                                         xti_pattern_retain(placement->origins[XTI_IN])},
                             .places = xti_pattern_retain(places)};
  }
  xti_pattern_release(places);
}

/* Where a message's values from one source array lie: in that array, or among the operands. */
static struct xti_pattern *bytes_of(const struct xti_remap *remap, enum xti_direction direction,
                                    const struct xti_pattern *positions, int input,
                                    const struct xti_placement *placement) {
  const struct xti_matrix *matrix = &remap->matrix.tables;
  struct xti_pattern *places = xti_pattern_retain(positions);
  if (direction == XTI_OUT) return in_array(remap, XTI_OUT, places, placement);
  places = xti_pattern_loop(placement->origins[XTI_OUT]->size, xti_matrix_num_operands(matrix),
                            xti_pattern_shift(places, (int64_t)input * matrix->num_points));
  return columns_at(places, remap->datatypes[XTI_OUT], placement->depth);
}

void xti_remap_lower(struct xti_builder *builder, struct xti_remap *remap,
                     const struct xti_placement *placement) {
  const struct xti_matrix *matrix = &remap->matrix.tables;
  const struct xti_weight weight = {.factor = 1, .product = builder->num_products + 1};
  add_products(builder, remap, placement);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < remap->num_messages[direction]; i++)
      for (int input = 0; input < matrix->num_inputs + matrix->has_fraction; input++) {
        const struct xti_xmap_message *message = &remap->messages[direction][i];
        struct xti_message_part *part = xti_builder_add(
            builder, direction, message->rank,
            xti_status() ? NULL : bytes_of(remap, direction, message->positions, input, placement));
        part->array = placement->first_array + input;
        part->weight = weight;
      }
}

int xti_exchange_once(struct xti_builder *builder, const void *sent, void *received) {
  builder->kind = "remap set-up";
  Xt_redist redist = xti_redist_build(builder, NULL);
  if (redist) xt_redist_s_exchange1(redist, sent, received);
  xt_redist_delete(redist);
  return xti_status();
}
