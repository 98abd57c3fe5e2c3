/* Pieces with the same arrays, owners and factors become one segment of each message, since every
 * weighted segment costs a few calls in each exchange. */
#include "array/pieces.h"

#include <string.h>

#include "base/alloc.h"
#include "comm/sparse.h"
#include "plan/weigh.h"

enum { STARTS_SEGMENT, CONTINUES_SEGMENT }; /* the labels of requests */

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

/* One end of a request. */
struct box {
  const struct request *request;
  const struct xti_corner *corner;
  int block;
};

/* The bytes of the selected points, in the `ndims` fastest dimensions of the destination. */
static struct xti_pattern *bytes_of(const struct Xt_halo_field *fields, const struct box *box,
                                    int ndims) {
  const struct request *request = box->request;
  const struct xti_corner *corner = box->corner;
  const struct selection *selection = &request->selection;
  const struct Xt_layout_ *layout = fields[corner->field].layout;
  const struct Xt_layout_ *destination = fields[selection->field].layout;
  const int64_t unit = layout->storage.unit;
  int64_t steps[XT_MAX_DIMS] = {0};
  for (int d = 0; d < layout->ndims; d++)
    steps[d] = corner->signs[d] * layout->strides[corner->axes[d]];

  struct xti_pattern *bytes = xti_pattern_retain(layout->item);
  bool has_flags = false;
  for (int k = 0; k < ndims; k++) {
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
      bytes, offset_of(layout, corner, box->block, layout->strides, layout->block_size) * unit);
}

/* Whether the boxes all have the same levels in this dimension. Rules turn only x and y. */
static bool share_levels(const struct box *boxes, int64_t count, int dim) {
  bool do_share = dim >= 2;
  for (int64_t i = 0; do_share && i < count; i++)
    do_share = boxes[i].request->selection.mask_ndims <= dim &&
               boxes[i].request->selection.extents[dim] == boxes->request->selection.extents[dim];
  return do_share;
}

/* The bytes of one segment. It goes level by level through all its boxes, which share cache lines
 * and pages: the eastern end of one row lies beside the western end of the next. */
static struct xti_pattern *join_boxes(const struct Xt_halo_field *fields, const struct box *boxes,
                                      int64_t count) {
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  const struct selection *first = &boxes->request->selection;
  const struct Xt_layout_ *layout = fields[boxes->corner->field].layout;
  const int *order = fields[first->field].layout->storage.order;
  int inner = layout->ndims;
  while (inner > 2 && share_levels(boxes, count, order[inner - 1])) inner--;
  for (int64_t i = 0; i < count; i++) parts[i] = bytes_of(fields, &boxes[i], inner);
  struct xti_pattern *bytes = xti_pattern_concat(count, parts);
  free(parts);
  for (int k = inner; k < layout->ndims; k++)
    bytes = xti_pattern_loop(first->extents[order[k]],
                             layout->strides[order[k]] * layout->storage.unit, bytes);
  return bytes;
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

void xti_pieces_add(struct xti_pieces *pieces, const struct xti_piece *piece) {
  if (!xti_reserve(&pieces->list, &pieces->capacity, pieces->count + 1, sizeof *piece))
    pieces->list[pieces->count++] = *piece;
}

struct segments {
  const struct Xt_halo_field *fields;
  struct xti_builder *builder;
  struct xti_sparse_list requests;
  uint64_t num_sums;
};

static struct xti_message_part *add_segment(const struct segments *segments,
                                            enum xti_direction direction, int rank, int field,
                                            double factor, struct xti_pattern *bytes) {
  struct xti_message_part *part = xti_builder_add(segments->builder, direction, rank, bytes);
  part->array = field;
  if (factor != 1)
    part->weight = (struct xti_weight){
        .factor = factor, .number = xti_weighable_number(segments->fields[field].layout->item)};
  return part;
}

static int compare_segments(const struct xti_piece *a, const struct xti_piece *b) {
  if (a->target.field != b->target.field) return a->target.field - b->target.field;
  if (a->num_terms != b->num_terms) return a->num_terms - b->num_terms;
  for (int t = 0; t < a->num_terms; t++) {
    if (a->sources[t].rank != b->sources[t].rank) return a->sources[t].rank - b->sources[t].rank;
    if (a->sources[t].field != b->sources[t].field)
      return a->sources[t].field - b->sources[t].field;
    if (a->factors[t] != b->factors[t]) return a->factors[t] < b->factors[t] ? -1 : 1;
  }
  return 0;
}

/* A piece, with the points that its mask leaves. */
struct selected {
  struct xti_piece *piece;
  struct request *points;
};

static int by_segment(const void *left, const void *right) {
  const struct xti_piece *a = ((const struct selected *)left)->piece;
  const struct xti_piece *b = ((const struct selected *)right)->piece;
  const int order = compare_segments(a, b);
  return order ? order : (a > b) - (a < b);
}

static struct xti_pattern *join_targets(const struct segments *segments,
                                        const struct selected *list, int64_t count) {
  struct box *boxes = xti_alloc(count, sizeof *boxes);
  if (!boxes) return NULL;
  for (int64_t i = 0; i < count; i++) {
    const struct xti_corner *target = &list[i].piece->target;
    boxes[i] = (struct box){list[i].points, target, target->block};
  }
  struct xti_pattern *bytes = join_boxes(segments->fields, boxes, count);
  free(boxes);
  return bytes;
}

static void add_request(struct segments *segments, const struct selected *selected, int term,
                        int label) {
  const int64_t size = size_of(&selected->points->selection);
  struct request *request =
      term == 0 ? selected->points
                : xti_sparse_adopt(&segments->requests, xti_duplicate(selected->points, size, 1));
  if (!request) return;
  request->source = selected->piece->sources[term];
  request->factor = selected->piece->factors[term];
  xti_sparse_add(&segments->requests, request->source.rank, label, request, size);
}

static void receive_segment(struct segments *segments, const struct selected *list, int64_t count) {
  const struct xti_piece *first = list->piece;
  const struct Xt_halo_field *field = &segments->fields[first->target.field];
  struct xti_pattern *bytes = join_targets(segments, list, count);
  if (!bytes) return;
  if (first->num_terms == 0)
    xti_fills_add(&segments->builder->fills, first->target.field, xti_pattern_retain(bytes),
                  field->layout->item, field->fill);
  for (int t = 0; t < first->num_terms; t++) {
    for (int64_t i = 0; i < count; i++)
      add_request(segments, &list[i], t, i == 0 ? STARTS_SEGMENT : CONTINUES_SEGMENT);
    struct xti_message_part *part =
        add_segment(segments, XTI_IN, first->sources[t].rank, first->target.field,
                    first->factors[t], xti_pattern_retain(bytes));
    if (first->num_terms == 1) continue;
    part->weight.sum = t == 0 ? ++segments->num_sums : segments->num_sums;
    part->weight.repeats_places = t > 0;
  }
  xti_pattern_release(bytes);
}

/* Whether `next` lies `distance` points further along dimension `dim` of the destination. */
static bool follows(const struct xti_corner *corner, const struct xti_corner *next, int dim,
                    int distance) {
  bool does = corner->block == next->block;
  for (int d = 0; does && d < XT_MAX_DIMS; d++)
    does = corner->axes[d] == next->axes[d] && corner->signs[d] == next->signs[d] &&
           next->local[next->axes[d]] - corner->local[next->axes[d]] ==
               (d == dim ? corner->signs[d] * distance : 0);
  return does;
}

/* Makes one box of two that lie side by side in all their arrays, as along a cyclic dimension. */
static bool absorb(struct xti_piece *piece, const struct xti_piece *next) {
  int dim = 0;
  while (dim < XT_MAX_DIMS - 1 && piece->target.local[dim] == next->target.local[dim]) dim++;
  bool fits = follows(&piece->target, &next->target, dim, piece->extents[dim]) &&
              compare_segments(piece, next) == 0;
  for (int d = 0; fits && d < XT_MAX_DIMS; d++)
    fits = d == dim || piece->extents[d] == next->extents[d];
  for (int t = 0; fits && t < piece->num_terms; t++)
    fits = follows(&piece->sources[t], &next->sources[t], dim, piece->extents[dim]);
  if (fits) piece->extents[dim] += next->extents[dim];
  return fits;
}

/* Fills the list in the order of the segments, and returns its length. */
static int64_t select_pieces(struct segments *segments, const struct xti_pieces *pieces,
                             struct selected *list) {
  for (int64_t i = 0; i < pieces->count; i++) list[i].piece = &pieces->list[i];
  qsort(list, (size_t)pieces->count, sizeof *list, by_segment);
  int64_t count = 0;
  for (int64_t i = 0; i < pieces->count && !xti_status();) {
    struct xti_piece *piece = list[i++].piece;
    while (i < pieces->count && absorb(piece, list[i].piece)) i++;
    struct request *points = xti_sparse_adopt(
        &segments->requests, select_points(&segments->fields[piece->target.field], piece));
    if (points) list[count++] = (struct selected){piece, points};
  }
  return count;
}

static void receive_pieces(struct segments *segments, const struct xti_pieces *pieces) {
  struct selected *list = xti_alloc(pieces->count, sizeof *list);
  if (!list) return;
  const int64_t count = select_pieces(segments, pieces, list);
  for (int64_t first = 0, end = 0; first < count && !xti_status(); first = end) {
    while (end < count && compare_segments(list[first].piece, list[end].piece) == 0) end++;
    receive_segment(segments, list + first, end - first);
  }
  free(list);
}

static void send_segment(const struct segments *segments, const struct xti_sparse_message *messages,
                         int64_t count) {
  const struct xti_geometry *geometry = &segments->fields->layout->geometry;
  struct box *boxes = xti_alloc(count, sizeof *boxes);
  for (int64_t i = 0; boxes && i < count; i++) {
    const struct request *request = messages[i].data;
    const int block =
        xti_lower_bound_int(geometry->held, geometry->num_held, request->source.block);
    boxes[i] = (struct box){request, &request->source, block};
  }
  const struct request *first = messages->data;
  add_segment(segments, XTI_OUT, messages->rank, first->source.field, first->factor,
              boxes ? join_boxes(segments->fields, boxes, count) : NULL);
  free(boxes);
}

bool xti_pieces_request(struct xti_pieces *pieces, const struct Xt_halo_field *fields,
                        struct xti_builder *builder) {
  struct segments segments = {fields, .builder = builder};
  receive_pieces(&segments, pieces);
  free(pieces->list);
  *pieces = (struct xti_pieces){0};
  struct xti_sparse_list asked = {0};
  const bool agreed = !xti_sparse_exchange(builder->comm, &segments.requests, &asked);
  for (int64_t first = 0, end; agreed && first < asked.count; first = end) {
    end = first + 1;
    while (end < asked.count && asked.messages[end].label == CONTINUES_SEGMENT) end++;
    send_segment(&segments, asked.messages + first, end - first);
  }
  xti_sparse_clear(&asked);
  xti_sparse_clear(&segments.requests);
  return agreed;
}
