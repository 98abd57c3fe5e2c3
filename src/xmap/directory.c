/* Each rank sorts its two lists and sends each slice to the rank whose part of the directory it
 * falls in. That rank matches them and replies to both ends. Parts ascend with the rank, so replies
 * joined in order of rank ascend by index. */
#include "xmap/directory.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "xmap/match.h"
#include "xmap/splitters.h"

/* A slice of points is labelled with its first handle. Each direction has its own parcel. */
enum { STRANDS = -1 };

struct heading {
  enum xti_direction direction;
  int first_handle; /* or STRANDS */
};

/* Handles are below INT_MAX, so both fit one int. */
static int label_of(struct heading heading) {
  return heading.direction == XTI_OUT ? heading.first_handle + 1 : -2 - heading.first_handle;
}

static struct heading heading_of(int label) {
  return label >= 0 ? (struct heading){XTI_OUT, label - 1} : (struct heading){XTI_IN, -2 - label};
}

static void post_points(const struct xti_side *side, enum xti_direction direction,
                        const struct xti_splitters *splitters, struct xti_sparse_list *mail) {
  for (int at = 0, count; at < side->num_points; at += count) {
    int part = xti_splitters_find(splitters, side->points[at]);
    int64_t last = xti_splitters_end(splitters, part);
    count = side->num_points - at;
    if (last < INT64_MAX) count = (int)xti_lower_bound(side->points + at, count, last + 1);
    xti_sparse_add(mail, part, label_of((struct heading){direction, at}), side->points + at,
                   count * (int64_t)sizeof *side->points);
  }
}

/* A strand that crosses into other parts is sent whole to each that it has an index in. */
static void post_strands(const struct xti_strands *strands, enum xti_direction direction,
                         const struct xti_splitters *splitters, struct xti_sparse_list *mail) {
  const struct xti_strand *first = strands->items;
  for (int64_t at = 0, sent = 0; at < strands->count;) {
    int part = xti_splitters_find(splitters, xti_strand_at(&first[at], sent));
    int64_t last = xti_splitters_end(splitters, part), end = at + 1;
    while (end < strands->count && first[end].first <= last) end++;
    xti_sparse_add(mail, part, label_of((struct heading){direction, STRANDS}), &first[at],
                   (end - at) * (int64_t)sizeof *first);
    sent = xti_strand_count_to(&first[end - 1], last);
    at = end - 1;
    if (sent == first[at].count) at++, sent = 0;
  }
}

static int collect_columns(const struct xti_comm *comm, const struct xti_sparse_list *slices,
                           int search, enum xti_direction direction, struct xti_column *columns) {
  int count = 0;
  for (int64_t i = 0; i < slices->count; i++) {
    const struct xti_sparse_message *parcel = &slices->messages[i];
    struct heading heading = heading_of(parcel->label);
    if (heading.direction != direction || xti_search_of(comm, parcel->rank, direction) != search)
      continue;
    struct xti_column *column = &columns[count++];
    *column = (struct xti_column){.rank = parcel->rank, .first_handle = heading.first_handle};
    size_t size = heading.first_handle == STRANDS ? sizeof *column->strands : sizeof(int64_t);
    column->count = (int)(parcel->bytes / (int64_t)size);
    if (heading.first_handle == STRANDS)
      column->strands = parcel->data;
    else
      column->points = parcel->data;
  }
  return count;
}

static void answer(const struct xti_comm *comm, const struct xti_splitters *splitters,
                   const struct xti_sparse_list *slices, struct xti_sparse_list *replies) {
  struct xti_column *columns = xti_alloc(slices->count, sizeof *columns);
  for (int search = 0; columns && search <= comm->is_inter && !xti_status(); search++) {
    struct xti_match match = {xti_splitters_end(splitters, comm->rank - 1),
                              xti_splitters_end(splitters, comm->rank), .holders = columns};
    match.num_holders = collect_columns(comm, slices, search, XTI_OUT, match.holders);
    match.wanters = columns + match.num_holders;
    match.num_wanters = collect_columns(comm, slices, search, XTI_IN, match.wanters);
    if (match.num_wanters == 0) continue;
    enum xti_width width =
        xti_match_cyclic(&match) || xti_match_strands(&match) ? XTI_PROGRESSIONS : XTI_HANDLES;
    if (width == XTI_HANDLES) xti_match_points(&match);
    for (int i = 0; i < match.num_holders + match.num_wanters; i++)
      if (xti_sparse_adopt(replies, columns[i].reply))
        xti_sparse_add(replies, columns[i].rank,
                       xti_reply_label(i < match.num_holders ? XTI_OUT : XTI_IN, (int)width),
                       columns[i].reply, columns[i].reply_count * (int64_t)sizeof(int));
  }
  free(columns);
}

/* Gives the same status on all ranks, whatever happens while they answer. */
static int ask_and_answer(const struct xti_comm *comm, const struct xti_side sides[2],
                          struct xti_sparse_list *replies) {
  struct xti_splitters splitters;
  struct xti_sparse_list out = {0}, slices = {0};
  xti_splitters_survey(&splitters, sides, comm);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++) {
    post_points(&sides[direction], direction, &splitters, &out);
    post_strands(&sides[direction].strands, direction, &splitters, &out);
  }
  int status = xti_sparse_exchange(comm, &out, &slices);
  if (!status) answer(comm, &splitters, &slices, replies);
  xti_sparse_clear(&out);
  xti_sparse_clear(&slices);
  return status;
}

void xti_directory_resolve(struct xti_xmap_messages *draft, const Xt_idxlist lists[2],
                           struct xti_pattern **unowned) {
  *unowned = NULL;
  draft->matched = draft->distinct = true;
  xti_check_pointer(lists[XTI_OUT], "src_idxlist");
  xti_check_pointer(lists[XTI_IN], "dst_idxlist");
  if (xti_boxes_resolve(draft, lists)) return;

  struct xti_side sides[2] = {0};
  struct xti_sparse_list out = {0}, replies = {0};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++)
    xti_side_read(&sides[direction], lists[direction], direction == XTI_OUT);
  int status = ask_and_answer(draft->comm, sides, &out);
  xti_side_drop_indices(&sides[XTI_OUT]);
  xti_side_drop_indices(&sides[XTI_IN]);
  if (!status) xti_sparse_exchange(draft->comm, &out, &replies);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    if (!xti_status()) xti_collate(&replies, direction, sides[direction].positions, draft, unowned);
    free(sides[direction].positions);
  }
  xti_sparse_clear(&out);
  xti_sparse_clear(&replies);
}
