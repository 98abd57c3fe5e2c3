/* Lists the places of a pattern, by walking its tree. The time is linear in what is written. This
 * serves constructors and queries; exchanges run plans (plan/plan.h). */
#include "base/arith.h"
#include "pattern/pattern.h"

/* Where repetition `i` of a loop or a list starts, relative to the node. */
static int64_t repetition_at(const struct xti_pattern *node, int64_t i) {
  return (node->kind == XTI_LIST ? node->table->values[i] : i) * node->stride;
}

struct reader {
  struct xti_span *next, *end; /* the room that is left */
  int64_t wanted;              /* places still to read */
};

static bool wants_more(const struct reader *reader) {
  return reader->wanted > 0 && reader->next < reader->end;
}

static void put_span(struct reader *reader, int64_t start, int64_t length) {
  length = xti_min(length, reader->wanted);
  *reader->next++ = (struct xti_span){start, length};
  reader->wanted -= length;
}

static void read_uneven_runs(struct reader *reader, const struct xti_pattern *runs, int64_t origin,
                             int64_t skip) {
  const int *totals = xti_runs_totals(runs);
  int64_t i = xti_lower_bound_int(totals + 1, (int)runs->count - 1, skip / runs->stride + 1);
  skip -= totals[i] * runs->stride;
  for (; i < runs->count && wants_more(reader); i++) {
    put_span(reader, origin + runs->table->values[i] * runs->stride + skip,
             (totals[i + 1] - totals[i]) * runs->stride - skip);
    skip = 0;
  }
}

/* The common innermost loop: whole repetitions of one run, from number `i` on. Gives the next. */
static int64_t read_equal_runs(struct reader *reader, const struct xti_pattern *node,
                               int64_t origin, int64_t i) {
  const int64_t start = origin + node->child->offset;
  const int64_t length = node->child->size;
  int64_t count = xti_min(node->count - i, reader->end - reader->next);
  if (count * length > reader->wanted) count = reader->wanted / length;
  for (int64_t k = 0; k < count; k++)
    reader->next[k] = (struct xti_span){start + repetition_at(node, i + k), length};
  reader->next += count;
  reader->wanted -= count * length;
  return i + count;
}

/* Reads a node that lies at `origin`, leaving out the first `skip` places of its stream. */
static void read_node(struct reader *reader, const struct xti_pattern *node, int64_t origin,
                      int64_t skip) {
  origin += node->offset;
  if (node->kind == XTI_RUN) {
    put_span(reader, origin + skip, node->size - skip);
  } else if (node->kind == XTI_RUNS) {
    read_uneven_runs(reader, node, origin, skip);
  } else if (node->kind == XTI_SEQUENCE) {
    for (int64_t i = xti_sequence_part_at(node, skip); i < node->count && wants_more(reader); i++) {
      const struct xti_part *part = &node->parts[i];
      read_node(reader, part->pattern, origin, xti_max(skip - part->end + part->pattern->size, 0));
    }
  } else {
    int64_t i = skip == 0 ? 0 : skip / node->child->size;
    skip -= i * node->child->size;
    if (skip > 0) read_node(reader, node->child, origin + repetition_at(node, i++), skip);
    if (node->child->kind == XTI_RUN) i = read_equal_runs(reader, node, origin, i);
    for (; i < node->count && wants_more(reader); i++)
      read_node(reader, node->child, origin + repetition_at(node, i), 0);
  }
}

int xti_pattern_read_spans(const struct xti_pattern *pattern, int64_t *position, int64_t end,
                           struct xti_span *spans, int capacity) {
  struct reader reader = {spans, spans + capacity, end - *position};
  if (wants_more(&reader)) read_node(&reader, pattern, 0, *position);
  *position = end - reader.wanted;
  return (int)(reader.next - spans);
}

static int *write_run(int64_t first, int64_t length, int *places) {
  for (int64_t k = 0; k < length; k++) places[k] = (int)(first + k);
  return places + length;
}

/* Writes the first repetition of a loop or a list, and derives the others from it. */
static int *write_repetitions(const struct xti_pattern *node, int64_t unit, int *places,
                              int *first_end) {
  const int64_t length = first_end - places;
  const int64_t stride = node->stride / unit;
  const int *list = node->kind == XTI_LIST ? node->table->values : NULL;
  if (list && length == 1) {
    const int64_t start = places[0] - list[0] * stride;
    for (int64_t i = 1; i < node->count; i++) places[i] = (int)(start + list[i] * stride);
  } else {
    for (int64_t i = 1; i < node->count; i++) {
      const int64_t shift = (list ? (int64_t)list[i] - list[0] : i) * stride;
      for (int64_t k = 0; k < length; k++) places[i * length + k] = (int)(places[k] + shift);
    }
  }
  return places + node->count * length;
}

/* Writes the places of a node that lies at `origin`, and gives their end. */
static int *write_units(const struct xti_pattern *node, int64_t origin, int64_t unit, int *places) {
  origin += node->offset;
  if (node->kind == XTI_RUN) return write_run(origin / unit, node->size / unit, places);
  if (node->child)
    return write_repetitions(
        node, unit, places,
        write_units(node->child, origin + repetition_at(node, 0), unit, places));
  if (node->kind == XTI_SEQUENCE) {
    for (int64_t i = 0; i < node->count; i++)
      places = write_units(node->parts[i].pattern, origin, unit, places);
    return places;
  }
  const int *totals = xti_runs_totals(node);
  const int64_t first = origin / unit;
  const int64_t stride = node->stride / unit;
  for (int64_t i = 0; i < node->count; i++)
    places = write_run(first + node->table->values[i] * stride,
                       (totals[i + 1] - totals[i]) * stride, places);
  return places;
}

void xti_pattern_to_units(const struct xti_pattern *pattern, int64_t origin, int64_t unit,
                          int *places) {
  if (pattern->size > 0) write_units(pattern, -origin, unit, places);
}

void xti_pattern_to_ints(const struct xti_pattern *pattern, int *places) {
  xti_pattern_to_units(pattern, 0, 1, places);
}
