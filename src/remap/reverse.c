/* Transposes a remap's matrix. Partial sums on the ranks that hold the rows would make the bits
 * depend on the decomposition. So each link goes to the rank that holds its source, where it is
 * part of a row like any other. That takes two exchanges with the remap's own peers: one of the
 * sizes, and one of the links. */
#include "remap/reverse.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/sort.h"
#include "redist/redist.h"
#include "remap/lower.h"
#include "xmap/build.h"

/* A link on its way. Its members are named for the transposed matrix. */
struct record {
  Xt_int dst, src;
  int dst_place; /* in the forward message between the two ranks */
  int src_place; /* in the reverse message */
  double weights[];
};

/* What one rank sends to another. */
struct sizes {
  int64_t links, points;
};

struct transposition {
  const struct xti_remap *forward;
  struct xti_remap *reverse;
  struct xti_comm *comm;
  int width;
  int64_t record_size;
  /* By the direction in which the records go, which is opposite to that of the forward messages. */
  struct sizes *sizes[2];
  char *records[2];
};

static struct record *record_at(const struct transposition *work, int direction, int64_t number) {
  return (struct record *)(work->records[direction] + number * work->record_size);
}

/* How far the records and the reverse message for one peer have been written. */
struct cursor {
  int64_t next_record;
  int last_row, num_points;
  struct xti_place_table *targets;
};

static void write_record(const struct transposition *work, struct cursor *cursor, int row,
                         int64_t entry, int64_t first_point) {
  const struct xti_matrix *matrix = &work->forward->matrix.tables;
  const int point = matrix->columns[entry];
  if (cursor->last_row != row) cursor->targets->values[cursor->num_points++] = matrix->targets[row];
  cursor->last_row = row;
  struct record *record = record_at(work, XTI_OUT, cursor->next_record++);
  record->dst = work->forward->point_indices[point];
  record->src = work->forward->row_indices[row];
  record->dst_place = (int)(point - first_point);
  record->src_place = cursor->num_points - 1;
  for (int input = 0; input < matrix->num_inputs; input++)
    for (int output = 0; output < matrix->num_outputs; output++)
      record->weights[input * matrix->num_outputs + output] =
          matrix->weights[output * matrix->starts[matrix->num_rows] + entry + input];
}

/* Writes the records, their sizes, and the outgoing messages of the reverse. */
static void prepare_sends(struct transposition *work) {
  const struct xti_matrix *matrix = &work->forward->matrix.tables;
  const struct xti_xmap_message *messages = work->forward->messages[XTI_IN];
  const int num_peers = work->forward->num_messages[XTI_IN];
  const int64_t num_entries = matrix->starts[matrix->num_rows];
  struct sizes *sizes = work->sizes[XTI_OUT];
  int *peers = xti_alloc(matrix->num_points, sizeof *peers);
  int *rows = xti_alloc(matrix->num_rows + matrix->num_fixed, sizeof *rows);
  struct cursor *cursors = xti_alloc_zeroed(num_peers, sizeof *cursors);
  work->records[XTI_OUT] = xti_alloc(num_entries / matrix->num_inputs, (size_t)work->record_size);
  if (!xti_status()) {
    for (int p = 0; p < num_peers; p++)
      for (int64_t i = messages[p].positions->low; i < messages[p].positions->high; i++)
        peers[i] = p;
    for (int64_t entry = 0; entry < num_entries; entry += matrix->num_inputs)
      sizes[peers[matrix->columns[entry]]].links++;
    for (int p = 0; p < num_peers; p++)
      cursors[p] = (struct cursor){
          .next_record = p ? cursors[p - 1].next_record + sizes[p - 1].links : 0,
          .last_row = -1,
          .targets = xti_place_table_new(xti_min(sizes[p].links, matrix->num_rows))};
    for (int row = 0; row < matrix->num_rows + matrix->num_fixed; row++)
      rows[matrix->ordinals[row]] = row;
  }
  /* In the order of the ordinals, a message's elements tend to form runs. */
  for (int ordinal = 0; ordinal < matrix->num_rows + matrix->num_fixed && !xti_status();
       ordinal++) {
    const int row = rows[ordinal];
    if (row >= matrix->num_rows) continue;
    for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e += matrix->num_inputs) {
      const int p = peers[matrix->columns[e]];
      write_record(work, &cursors[p], row, e, messages[p].positions->low);
    }
  }
  for (int p = 0; cursors && p < num_peers; p++) {
    if (!cursors[p].targets) continue;
    sizes[p].points = cursors[p].num_points;
    xti_remap_add_message(work->reverse, XTI_OUT, messages[p].rank,
                          xti_pattern_from_table(cursors[p].num_points, cursors[p].targets));
  }
  free(cursors);
  free(rows);
  free(peers);
}

/* Sends each peer of the forward remap its sizes, or its records. */
static void swap(const struct transposition *work, bool of_records) {
  struct xti_builder builder = {
      .comm = work->comm, .map_id = xti_hash(work->forward->id, of_records), .distinct = true};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    int64_t first = 0;
    for (int p = 0; p < work->forward->num_messages[!direction]; p++) {
      const int64_t count = of_records && !xti_status() ? work->sizes[direction][p].links : 1;
      const int64_t size = of_records ? work->record_size : (int64_t)sizeof(struct sizes);
      xti_builder_add(&builder, direction, work->forward->messages[!direction][p].rank,
                      xti_records_at(xti_pattern_run(first, count), size));
      first += count;
    }
  }
  if (of_records)
    xti_exchange_once(&builder, work->records[XTI_OUT], work->records[XTI_IN]);
  else
    xti_exchange_once(&builder, work->sizes[XTI_OUT], work->sizes[XTI_IN]);
}

/* Adds the incoming messages of the reverse, and gives how many records they announce. */
static int64_t expect_records(struct transposition *work) {
  int64_t num_links = 0;
  int64_t num_points = 0;
  for (int p = 0; p < work->forward->num_messages[XTI_OUT]; p++) {
    const struct sizes sizes = work->sizes[XTI_IN][p];
    xti_remap_add_message(work->reverse, XTI_IN, work->forward->messages[XTI_OUT][p].rank,
                          xti_pattern_run(num_points, sizes.points));
    num_links += sizes.links;
    num_points += sizes.points;
  }
  work->reverse->matrix.tables.num_points = (int)xti_min(num_points, INT32_MAX);
  work->reverse->point_indices = xti_alloc(num_points, sizeof(Xt_int));
  work->records[XTI_IN] = xti_alloc(num_links, (size_t)work->record_size);
  return num_links;
}

/* Gives each record its element of the destination array, and its point of the matrix. */
static void resolve_places(const struct transposition *work, Xt_int *indices) {
  int64_t number = 0;
  for (int p = 0; p < work->forward->num_messages[XTI_OUT]; p++) {
    int *elements = xti_positions_array(work->forward->messages[XTI_OUT][p].positions);
    for (int64_t i = 0; elements && i < work->sizes[XTI_IN][p].links; i++, number++) {
      struct record *record = record_at(work, XTI_IN, number);
      record->dst_place = elements[record->dst_place];
      record->src_place += (int)work->reverse->messages[XTI_IN][p].positions->low;
      work->reverse->point_indices[record->src_place] = record->src;
      indices[number] = record->dst_place;
    }
    free(elements);
  }
}

static void make_rows(const struct transposition *work, int64_t count) {
  struct xti_links links;
  xti_links_init(&links, count, work->width);
  int *order = xti_alloc(count, sizeof *order);
  int *points = xti_alloc(count, sizeof *points);
  struct xti_row *rows = xti_alloc(count, sizeof *rows);
  if (!xti_status()) resolve_places(work, links.src);
  if (!xti_status()) xti_sort_copy(links.src, (int)count, links.dst, order);
  int num_rows = 0;
  for (int i = 0; i < count && !xti_status(); i++) {
    const struct record *record = record_at(work, XTI_IN, order[i]);
    if (num_rows == 0 || rows[num_rows - 1].target != record->dst_place)
      rows[num_rows++] = (struct xti_row){.first = i, .target = record->dst_place};
    rows[num_rows - 1].count++;
    links.dst[i] = record->dst;
    links.src[i] = record->src;
    points[i] = record->src_place;
    memcpy(links.values + (int64_t)i * work->width, record->weights,
           (size_t)work->width * sizeof(double));
  }
  if (!xti_status()) xti_remap_set_rows(work->reverse, &links, points, rows, num_rows);
  free(rows);
  free(points);
  free(order);
  xti_links_clear(&links);
}

static struct xti_remap *new_reverse(const struct xti_remap *forward) {
  const struct xti_matrix *matrix = &forward->matrix.tables;
  struct xti_remap *reverse = xti_remap_alloc(xti_remap_reverse);
  if (!reverse) return NULL;
  reverse->id = xti_xmap_reverse_id(forward->id);
  reverse->matrix.tables = (struct xti_matrix){.num_inputs = matrix->num_outputs,
                                               .num_outputs = matrix->num_inputs,
                                               .src_size = matrix->dst_size,
                                               .dst_size = matrix->src_size};
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    reverse->datatypes[direction] = forward->datatypes[!direction];
    reverse->messages[direction] =
        xti_alloc(forward->num_messages[!direction], sizeof(struct xti_xmap_message));
  }
  return reverse;
}

/* It takes part in both exchanges even after a failure, so that the peers hear of that. */
static struct xti_remap *transpose(const struct xti_remap *forward, struct xti_comm *comm) {
  const struct xti_matrix *matrix = &forward->matrix.tables;
  struct transposition work = {forward, new_reverse(forward), comm,
                               .width = matrix->num_inputs * matrix->num_outputs};
  work.record_size = (int64_t)(sizeof(struct record) + (size_t)work.width * sizeof(double));
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    work.sizes[direction] =
        xti_alloc_zeroed(forward->num_messages[!direction], sizeof(struct sizes));
  if (!xti_matrix_is_linear(matrix))
    xti_record(XT_ERR_ARGUMENT,
               "passed a remap with a fraction or a missing value, which has no transpose");
  if (work.reverse && !xti_status()) prepare_sends(&work);
  swap(&work, false);
  const int64_t count = work.reverse && !xti_status() ? expect_records(&work) : 0;
  swap(&work, true);
  free(work.records[XTI_OUT]);
  if (work.reverse && !xti_status()) make_rows(&work, count);
  free(work.records[XTI_IN]);
  free(work.sizes[XTI_OUT]);
  free(work.sizes[XTI_IN]);
  return work.reverse;
}

/* Names every peer, with the segments that belong to no remap. */
static void add_other_segments(struct xti_builder *builder, const struct xti_schedule *schedule) {
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < schedule->count[!direction]; i++) {
      const struct xti_route *route = &schedule->routes[!direction][i];
      xti_builder_add(builder, direction, route->rank, xti_pattern_run(0, 0));
      for (int s = 0; s < route->message.num_segments; s++) {
        const struct xti_segment *segment = &route->message.segments[s];
        if (segment->weight.product) continue;
        struct xti_message_part *part =
            xti_builder_add(builder, direction, route->rank, xti_pattern_retain(segment->pattern));
        part->array = segment->array;
        part->weight = segment->weight;
      }
    }
}

Xt_redist xti_remap_reverse(Xt_redist redist) {
  const struct xti_schedule *schedule = redist->schedule;
  struct xti_builder builder = {.comm = redist->comm,
                                .num_arrays = schedule->num_arrays,
                                .map_id = xti_xmap_reverse_id(redist->map_id),
                                .kind = "reverse",
                                .start = xti_usage_setup_start()};
  add_other_segments(&builder, schedule);
  for (int i = 0; i < schedule->num_products; i++) {
    const struct xti_product *product = &schedule->products[i];
    if (product->output > 0) continue;
    struct xti_remap *reverse = transpose((const struct xti_remap *)product->matrix, redist->comm);
    if (!reverse) continue;
    xti_remap_lower(&builder, reverse,
                    &(struct xti_placement){product->array,
                                            product->depth,
                                            {product->origins[XTI_IN], product->origins[XTI_OUT]}});
    xti_matrix_release(&reverse->matrix);
  }
  Xt_redist result = xti_redist_build(&builder, &redist->config);
  for (int a = 0; result && a < schedule->num_arrays; a++) {
    struct xti_array_use *use = &result->schedule->arrays[a];
    use->forms[XTI_OUT] = schedule->arrays[a].forms[XTI_IN];
    use->forms[XTI_IN] = schedule->arrays[a].forms[XTI_OUT];
    use->from_bytes = schedule->arrays[a].from_bytes;
  }
  return result;
}
