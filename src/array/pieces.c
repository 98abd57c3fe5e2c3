#include "array/pieces.h"

#include <string.h>

#include "base/alloc.h"
#include "plan/weigh.h"

/* Which points of a box are meant. Plain data, so that it can be sent. */
struct selection {
  int field; /* the destination's, whose order in memory is that of the message */
  int extents[XT_MAX_DIMS];
  int mask_ndims; /* 0 for all points */
};

/* With a mask, one flag for each point of its dimensions follows. */
struct request {
  struct selection selection;
  struct xti_corner source;
  double factor;
  unsigned char flags[];
};

/* Walks through the masked dimensions of a box, in the destination's order. */
struct walk {
  const struct selection *selection;
  const struct Xt_layout_ *destination;
  const int64_t *steps;
  int at[XT_MAX_DIMS];
  int64_t offset;
};

static bool advance(struct walk *walk) {
  for (int k = 0; k < walk->destination->ndims; k++) {
    const int d = walk->destination->storage.order[k];
    if (d >= walk->selection->mask_ndims) continue;
    walk->offset += walk->steps[d];
    if (++walk->at[d] < walk->selection->extents[d]) return true;
    walk->offset -= walk->at[d] * walk->steps[d];
    walk->at[d] = 0;
  }
  return false;
}

static int64_t count_flags(const struct selection *selection) {
  int64_t count = selection->mask_ndims > 0;
  for (int d = 0; d < selection->mask_ndims; d++) count *= selection->extents[d];
  return count;
}

static int64_t offset_of(const struct Xt_layout_ *layout, const struct xti_corner *corner,
                         int block, const int64_t *strides, int64_t block_size) {
  int64_t offset = block * block_size;
  for (int d = 0; d < layout->ndims; d++)
    offset += ((int64_t)corner->local[d] + layout->storage.lower[d]) * strides[d];
  return offset;
}

/* Puts `item` at each flagged point. */
static struct xti_pattern *at_flags(struct walk walk, const unsigned char *flags, int64_t unit,
                                    struct xti_pattern *item) {
  /* Counting in the steps' common divisor makes runs of neighbours. */
  int64_t divisor = 0;
  for (int d = 0; d < walk.selection->mask_ndims; d++) divisor = xti_gcd(divisor, walk.steps[d]);
  divisor = xti_max(divisor, 1);
  struct xti_span *spans = xti_alloc(count_flags(walk.selection), sizeof *spans);
  int64_t count = 0;
  for (bool more = spans != NULL; more; more = advance(&walk))
    if (*flags++) spans[count++] = (struct xti_span){walk.offset / divisor, 1};
  struct xti_pattern *points = spans ? xti_pattern_from_spans(count, spans) : NULL;
  free(spans);
  return xti_pattern_expand(points, divisor * unit, item);
}

/* The bytes of the selected points, on the side that `corner` describes. */
static struct xti_pattern *bytes_of(const struct xti_pieces *pieces, const struct request *request,
                                    const struct xti_corner *corner, int block) {
  const struct selection *selection = &request->selection;
  const struct Xt_layout_ *layout = pieces->fields[corner->field].layout;
  const struct Xt_layout_ *destination = pieces->fields[selection->field].layout;
  const int64_t unit = layout->storage.unit;
  int64_t steps[XT_MAX_DIMS] = {0};
  for (int d = 0; d < layout->ndims; d++)
    steps[d] = corner->signs[d] * layout->strides[corner->axes[d]];

  struct xti_pattern *bytes = xti_pattern_retain(layout->item);
  bool has_flags = false;
  for (int k = 0; k < layout->ndims; k++) {
    const int d = destination->storage.order[k];
    if (d >= selection->mask_ndims) {
      bytes = xti_pattern_loop(selection->extents[d], steps[d] * unit, bytes);
    } else if (!has_flags) {
      bytes = at_flags((struct walk){selection, destination, .steps = steps}, request->flags, unit,
                       bytes);
      has_flags = true;
    }
  }
  return xti_pattern_shift(
      bytes, offset_of(layout, corner, block, layout->strides, layout->block_size) * unit);
}

/* Sets the flags, and returns how many points the mask leaves. */
static int64_t read_mask(const struct Xt_halo_field *field, const struct xti_corner *target,
                         struct request *request) {
  int64_t strides[XT_MAX_DIMS];
  const int64_t block_size = xti_layout_mask_strides(field->layout, field->mask_ndims, strides);
  struct walk walk = {&request->selection, field->layout, strides,
                      .offset =
                          offset_of(field->layout, target, target->block, strides, block_size)};
  unsigned char *flag = request->flags;
  int64_t count = 0;
  do {
    *flag = field->mask[walk.offset] != 0;
    count += *flag++;
  } while (advance(&walk));
  return count;
}

static int64_t size_of(const struct selection *selection) {
  return (int64_t)sizeof(struct request) + count_flags(selection);
}

/* A request with no source yet. Gives NULL if the mask leaves no point, or after a failure. */
static struct request *select_points(const struct Xt_halo_field *field,
                                     const struct xti_piece *piece) {
  struct selection selection = {piece->target.field,
                                .mask_ndims = field->mask ? field->mask_ndims : 0};
  memcpy(selection.extents, piece->extents, sizeof selection.extents);
  struct request *request = xti_alloc_zeroed(size_of(&selection), 1);
  if (!request) return NULL;
  request->selection = selection;
  if (!field->mask) return request;
  const int64_t count = read_mask(field, &piece->target, request);
  if (count == count_flags(&selection)) request->selection.mask_ndims = 0;
  if (count > 0) return request;
  free(request);
  return NULL;
}

static struct xti_message_part *add_part(const struct xti_pieces *pieces,
                                         enum xti_direction direction, int rank, int field,
                                         double factor, struct xti_pattern *bytes) {
  struct xti_message_part *part = xti_builder_add(pieces->builder, direction, rank, bytes);
  part->array = field;
  if (factor != 1)
    part->weight = (struct xti_weight){
        .factor = factor, .number = xti_weighable_number(pieces->fields[field].layout->item)};
  return part;
}

void xti_pieces_add(struct xti_pieces *pieces, const struct xti_piece *piece) {
  const struct xti_corner *target = &piece->target;
  const struct Xt_halo_field *field = &pieces->fields[target->field];
  struct request *points = select_points(field, piece);
  if (!points) return;
  struct xti_pattern *bytes = bytes_of(pieces, points, target, target->block);
  const int64_t size = size_of(&points->selection);
  if (piece->num_terms == 0)
    xti_fills_add(&pieces->builder->fills, target->field, xti_pattern_retain(bytes),
                  field->layout->item, field->fill);
  for (int t = 0; bytes && t < piece->num_terms; t++) {
    points->source = piece->sources[t];
    points->factor = piece->factors[t];
    const void *copy = xti_sparse_adopt(&pieces->requests, xti_duplicate(points, size, 1));
    if (copy) xti_sparse_add(&pieces->requests, points->source.rank, 0, copy, size);
    struct xti_message_part *part = add_part(pieces, XTI_IN, points->source.rank, target->field,
                                             points->factor, xti_pattern_retain(bytes));
    if (piece->num_terms == 1) continue;
    part->weight.sum = t == 0 ? ++pieces->num_sums : pieces->num_sums;
    part->weight.repeats_places = t > 0;
  }
  xti_pattern_release(bytes);
  free(points);
}

void xti_pieces_request(struct xti_pieces *pieces) {
  const struct Xt_decomp_ *decomp = pieces->fields->layout->decomp;
  struct xti_sparse_list received = {0};
  xti_sparse_exchange(decomp->comm, &pieces->requests, &received);
  for (int64_t i = 0; i < received.count && !xti_status(); i++) {
    const struct request *request = received.messages[i].data;
    const struct xti_corner *source = &request->source;
    const int block =
        xti_lower_bound_int(decomp->geometry.held, decomp->geometry.num_held, source->block);
    add_part(pieces, XTI_OUT, received.messages[i].rank, source->field, request->factor,
             bytes_of(pieces, request, source, block));
  }
  xti_sparse_clear(&received);
  xti_sparse_clear(&pieces->requests);
}
