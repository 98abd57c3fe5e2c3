/* The directory for the case that all lists are sections of one grid. It matches whole boxes, so
 * its cost does not depend on their size.
 *
 * The space that the sources span is cut into bins about as large as the largest source, at most
 * one a rank. Each box is sent to the bins that it touches, and a bin intersects all pairs of
 * its boxes. Only the bin with the lowest corner of an intersection reports it, to both ends. If
 * sources overlap, or leave a wanted point out, the general directory takes over. */
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/inspect.h"
#include "xmap/directory.h"

/* A bin compares all pairs, so it gives up if it has more sources than MOST_HOLDERS. */
enum { DIMS = XTI_SECTION_MAX_DIMS, MOST_HOLDERS = 256 };

/* Only the grid's dimensions are sent, so a box that was received ends after those. */
struct box {
  struct {
    int64_t low, last;
  } dims[DIMS];
};

/* The grid and the extent of the sources, over all ranks. One MPI_MAX finds them all, since each
 * minimum is stored with its bits inverted. The grids are equal if minimum and maximum are. */
struct summary {
  int64_t grid[2 + DIMS], inverted_grid[2 + DIMS];       /* its start, dimensions and sizes */
  int64_t inverted_low[DIMS], last[DIMS], largest[DIMS]; /* of the sources */
};

struct bins {
  int num_dims;
  int64_t origin[DIMS], size[DIMS], count[DIMS];
};

static int64_t box_bytes(const struct bins *bins) {
  return bins->num_dims * (int64_t)(sizeof(struct box) / DIMS);
}

static bool intersect(int num_dims, const struct box *a, const struct box *b, struct box *both) {
  *both = (struct box){0};
  for (int d = 0; d < num_dims; d++) {
    both->dims[d].low = xti_max(a->dims[d].low, b->dims[d].low);
    both->dims[d].last = xti_min(a->dims[d].last, b->dims[d].last);
    if (both->dims[d].low > both->dims[d].last) return false;
  }
  return true;
}

static void raise_to(int64_t *value, int64_t least) { *value = xti_max(*value, least); }

/* Gives whether the list has any points. */
static bool add_to_summary(struct summary *summary, Xt_idxlist list, bool is_source,
                           struct box *box) {
  struct xti_section section;
  if (!xti_idxlist_as_section(list, &section)) return false;
  int64_t grid[2 + DIMS] = {section.start, section.num_dims};
  for (int d = 0; d < section.num_dims; d++) {
    grid[2 + d] = section.global_size[d];
    box->dims[d].low = section.local_start[d];
    box->dims[d].last = box->dims[d].low + (section.local_size[d] - 1);
    if (!is_source) continue;
    summary->inverted_low[d] = ~box->dims[d].low;
    summary->last[d] = box->dims[d].last;
    summary->largest[d] = section.local_size[d];
  }
  for (int i = 0; i < 2 + DIMS; i++) {
    raise_to(&summary->grid[i], grid[i]);
    raise_to(&summary->inverted_grid[i], ~grid[i]);
  }
  return true;
}

static bool choose_bins(const struct summary *summary, int num_ranks, struct bins *bins) {
  if (summary->largest[0] <= 0) return false;
  for (int i = 0; i < 2 + DIMS; i++)
    if (summary->grid[i] != ~summary->inverted_grid[i]) return false;
  bins->num_dims = (int)summary->grid[1];
  int64_t spans[DIMS];
  for (int d = 0; d < bins->num_dims; d++) {
    bins->origin[d] = ~summary->inverted_low[d];
    spans[d] = summary->last[d] - bins->origin[d] + 1;
    bins->count[d] = xti_min(xti_ceil_div(spans[d], summary->largest[d]), num_ranks);
  }
  for (;;) {
    double total = 1;
    int finest = 0;
    for (int d = 0; d < bins->num_dims; d++) {
      total *= (double)bins->count[d];
      if (bins->count[d] > bins->count[finest]) finest = d;
    }
    if (total <= num_ranks) break;
    bins->count[finest] -= xti_ceil_div(bins->count[finest], 8);
  }
  for (int d = 0; d < bins->num_dims; d++) bins->size[d] = xti_ceil_div(spans[d], bins->count[d]);
  return true;
}

static int64_t bin_along(const struct bins *bins, int d, int64_t coordinate) {
  return xti_min(xti_max(coordinate - bins->origin[d], 0) / bins->size[d], bins->count[d] - 1);
}

static int bin_of_lowest_corner(const struct bins *bins, const struct box *box) {
  int64_t bin = 0;
  for (int d = 0; d < bins->num_dims; d++)
    bin = bin * bins->count[d] + bin_along(bins, d, box->dims[d].low);
  return (int)bin;
}

static void post_to_bins(const struct bins *bins, int d, int64_t outer, const struct box *box,
                         enum xti_direction direction, struct xti_sparse_list *out) {
  if (d == bins->num_dims) {
    xti_sparse_add(out, (int)outer, (int)direction, box, box_bytes(bins));
    return;
  }
  for (int64_t at = bin_along(bins, d, box->dims[d].low);
       at <= bin_along(bins, d, box->dims[d].last); at++)
    post_to_bins(bins, d + 1, outer * bins->count[d] + at, box, direction, out);
}

/* Whether two boxes intersect, and this bin is the one to report it. */
static bool intersect_here(const struct xti_comm *comm, const struct bins *bins,
                           const struct xti_sparse_message *a, const struct xti_sparse_message *b,
                           struct box *both) {
  return xti_lookup_group(comm, a->rank, (enum xti_direction)a->label) ==
             xti_lookup_group(comm, b->rank, (enum xti_direction)b->label) &&
         intersect(bins->num_dims, a->data, b->data, both) &&
         bin_of_lowest_corner(bins, both) == comm->rank;
}

/* A reply's label is the peer, with its bits inverted for an incoming message. Gives false if
 * sources overlap or are too many. */
static bool match_and_reply(const struct xti_comm *comm, const struct bins *bins,
                            const struct xti_sparse_list *boxes, struct xti_sparse_list *replies) {
  const struct xti_sparse_message *holders[MOST_HOLDERS];
  int num_holders = 0;
  struct box both;
  for (int64_t i = 0; i < boxes->count; i++) {
    if (boxes->messages[i].label != XTI_OUT) continue;
    if (num_holders == MOST_HOLDERS) return false;
    for (int h = 0; h < num_holders; h++)
      if (intersect_here(comm, bins, holders[h], &boxes->messages[i], &both)) return false;
    holders[num_holders++] = &boxes->messages[i];
  }
  for (int64_t i = 0; i < boxes->count; i++) {
    const struct xti_sparse_message *requester = &boxes->messages[i];
    for (int h = 0; requester->label == XTI_IN && h < num_holders; h++) {
      if (!intersect_here(comm, bins, holders[h], requester, &both)) continue;
      const struct box *kept = xti_sparse_adopt(replies, xti_duplicate(&both, 1, sizeof both));
      xti_sparse_add(replies, holders[h]->rank, requester->rank, kept, box_bytes(bins));
      xti_sparse_add(replies, requester->rank, ~holders[h]->rank, kept, box_bytes(bins));
    }
  }
  return true;
}

static int64_t volume(int num_dims, const struct box *box) {
  int64_t points = 1;
  for (int d = 0; d < num_dims; d++) points *= box->dims[d].last - box->dims[d].low + 1;
  return points;
}

static struct xti_pattern *positions_within(int num_dims, const struct box *own,
                                            const struct box *part) {
  struct xti_pattern *positions = xti_pattern_run(0, 1);
  int64_t stride = 1, offset = 0;
  for (int d = num_dims - 1; d >= 0; stride *= own->dims[d].last - own->dims[d].low + 1, d--) {
    positions = xti_pattern_loop(part->dims[d].last - part->dims[d].low + 1, stride, positions);
    offset += (part->dims[d].low - own->dims[d].low) * stride;
  }
  return xti_pattern_shift(positions, offset);
}

static void add_messages(struct xti_xmap_messages *map, int num_dims, const struct box own[2],
                         const struct xti_sparse_list *replies) {
  int *peers = xti_alloc(replies->count, 2 * sizeof(int));
  if (!peers) return;
  int *order = peers + replies->count;
  for (int i = 0; i < replies->count; i++) {
    int label = replies->messages[i].label;
    peers[i] = label < 0 ? ~label : label;
    order[i] = i;
  }
  xti_sort_int(peers, order, replies->count);
  for (int i = 0; i < replies->count; i++) {
    const struct xti_sparse_message *reply = &replies->messages[order[i]];
    enum xti_direction direction = reply->label < 0 ? XTI_IN : XTI_OUT;
    xti_xmap_add_message(map, direction, peers[i] - map->comm->peer_base,
                         positions_within(num_dims, &own[direction], reply->data));
  }
  free(peers);
}

static void reduce_max(const struct xti_comm *comm, void *values, size_t bytes) {
  xti_allreduce(comm->wire, values, (int)(bytes / sizeof(int64_t)), MPI_INT64_T, MPI_MAX);
}

bool xti_directory_resolve_sections(struct xti_xmap_messages *map, const Xt_idxlist lists[2]) {
  const struct xti_comm *comm = map->comm;
  int64_t lowest[sizeof(struct summary) / sizeof(int64_t)];
  for (size_t i = 0; i < sizeof lowest / sizeof *lowest; i++) lowest[i] = INT64_MIN;
  struct summary summary;
  memcpy(&summary, lowest, sizeof summary);
  struct box own[2] = {0};
  bool has_box[2];
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    has_box[direction] =
        add_to_summary(&summary, lists[direction], direction == XTI_OUT, &own[direction]);
  reduce_max(comm, &summary, sizeof summary);
  struct bins bins;
  if (!choose_bins(&summary, comm->size, &bins)) return false;

  struct xti_sparse_list out = {0}, boxes = {0}, answers = {0}, replies = {0};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    if (has_box[direction]) post_to_bins(&bins, 0, 0, &own[direction], direction, &out);
  int64_t gives_up = xti_sparse_try_exchange(comm, &out, &boxes) &&
                     !match_and_reply(comm, &bins, &boxes, &answers);
  const bool has_replies = xti_sparse_try_exchange(comm, &answers, &replies);
  if (has_replies) {
    int64_t missing = has_box[XTI_IN] ? volume(bins.num_dims, &own[XTI_IN]) : 0;
    for (int64_t i = 0; i < replies.count; i++)
      if (replies.messages[i].label < 0) missing -= volume(bins.num_dims, replies.messages[i].data);
    gives_up |= missing != 0;
  }
  reduce_max(comm, &gives_up, sizeof gives_up);
  if (!gives_up && has_replies && !xti_status()) add_messages(map, bins.num_dims, own, &replies);
  xti_sparse_clear(&out);
  xti_sparse_clear(&boxes);
  xti_sparse_clear(&answers);
  xti_sparse_clear(&replies);
  return !gives_up;
}
