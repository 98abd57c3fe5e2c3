/* The distributed directory, which builds a map from any two index lists.
 *
 *   1. Each rank sorts its source and its destination list (sorted_list.c).
 *   2. All ranks cut the range of indices into one part a rank (splitters.c).
 *   3. Each rank sends the slices of its lists to the ranks whose parts they lie in.
 *   4. Each rank matches the slices that it has received, and replies to both ends (match.h).
 *   5. Each rank joins the replies into one pattern a peer (replies.c).
 *
 * The parts ascend with the rank, so replies that are joined in rank order ascend by index, as a
 * map must. Time and memory on a rank are linear in its number of index runs, or of indices
 * where there are no runs. The communication is one reduction and two sparse exchanges.
 *
 * Sections (sections.c) and short lists (short_lists.h) branch off in step 2. */
#include "xmap/directory.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/map_clock.h"
#include "base/search.h"
#include "index/inspect.h"
#include "xmap/match.h"
#include "xmap/splitters.h"

/* A message holds one slice. Its label gives the direction, and the local id of the first point or
 * RUNS. */
enum { RUNS = -1 };

struct header {
  enum xti_direction direction;
  int first_local_id; /* or RUNS */
};

/* Local ids are below INT_MAX, so the sign is free to give the direction. */
static int label_of(struct header header) {
  return header.direction == XTI_OUT ? header.first_local_id + 1 : -2 - header.first_local_id;
}

static struct header header_of(int label) {
  return label >= 0 ? (struct header){XTI_OUT, label - 1} : (struct header){XTI_IN, -2 - label};
}

static void post_points(const struct xti_sorted_list *sorted, enum xti_direction direction,
                        const struct xti_splitters *splitters, struct xti_sparse_list *out) {
  for (int at = 0, count; at < sorted->num_points; at += count) {
    int part = xti_splitters_find(splitters, sorted->points[at]);
    int64_t last = xti_splitters_end(splitters, part);
    count = sorted->num_points - at;
    if (last < INT64_MAX) count = (int)xti_lower_bound(sorted->points + at, count, last + 1);
    xti_sparse_add(out, part, label_of((struct header){direction, at}), sorted->points + at,
                   count * (int64_t)sizeof *sorted->points);
  }
}

/* A run that crosses into other parts is sent whole to each that it has an index in. */
static void post_runs(const struct xti_index_runs *runs, enum xti_direction direction,
                      const struct xti_splitters *splitters, struct xti_sparse_list *out) {
  const struct xti_index_run *first = runs->items;
  for (int64_t at = 0, sent = 0; at < runs->count;) {
    int part = xti_splitters_find(splitters, xti_index_run_at(&first[at], sent));
    int64_t last = xti_splitters_end(splitters, part), end = at + 1;
    while (end < runs->count && first[end].first <= last) end++;
    xti_sparse_add(out, part, label_of((struct header){direction, RUNS}), &first[at],
                   (end - at) * (int64_t)sizeof *first);
    sent = xti_index_run_count_to(&first[end - 1], last);
    at = end - 1;
    if (sent == first[at].count) {
      at++;
      sent = 0;
    }
  }
}

static int collect_slices(const struct xti_comm *comm, const struct xti_sparse_list *received,
                          int group, enum xti_direction direction, struct xti_slice *slices) {
  int count = 0;
  for (int64_t i = 0; i < received->count; i++) {
    const struct xti_sparse_message *message = &received->messages[i];
    struct header header = header_of(message->label);
    if (header.direction != direction || xti_lookup_group(comm, message->rank, direction) != group)
      continue;
    struct xti_slice *slice = &slices[count++];
    *slice = (struct xti_slice){.rank = message->rank, .first_local_id = header.first_local_id};
    size_t size = header.first_local_id == RUNS ? sizeof *slice->runs : sizeof(int64_t);
    slice->count = (int)(message->bytes / (int64_t)size);
    if (header.first_local_id == RUNS)
      slice->runs = message->data;
    else
      slice->points = message->data;
  }
  return count;
}

static void match_and_reply(const struct xti_comm *comm, const struct xti_splitters *splitters,
                            const struct xti_sparse_list *received,
                            struct xti_sparse_list *replies) {
  struct xti_slice *slices = xti_alloc(received->count, sizeof *slices);
  for (int group = 0; slices && group <= comm->is_inter && !xti_status(); group++) {
    struct xti_match match = {xti_splitters_end(splitters, comm->rank - 1),
                              xti_splitters_end(splitters, comm->rank), .holders = slices};
    match.num_holders = collect_slices(comm, received, group, XTI_OUT, match.holders);
    match.requesters = slices + match.num_holders;
    match.num_requesters = collect_slices(comm, received, group, XTI_IN, match.requesters);
    if (match.num_requesters == 0) continue;
    enum xti_reply_width width =
        xti_match_cyclic(&match) || xti_match_runs(&match) ? XTI_PROGRESSIONS : XTI_SINGLE_IDS;
    if (width == XTI_SINGLE_IDS) xti_match_points(&match);
    for (int i = 0; i < match.num_holders + match.num_requesters; i++)
      if (xti_sparse_adopt(replies, slices[i].reply))
        xti_sparse_add(replies, slices[i].rank,
                       xti_reply_label(i < match.num_holders ? XTI_OUT : XTI_IN, (int)width),
                       slices[i].reply, slices[i].reply_count * (int64_t)sizeof(int));
  }
  free(slices);
}

/* Steps 3 and 4. A rank that fails here tells all others in the exchange of the replies. */
static void exchange_and_match(const struct xti_comm *comm, const struct xti_sorted_list sorted[2],
                               const struct xti_splitters *splitters,
                               struct xti_sparse_list *replies) {
  struct xti_sparse_list out = {0}, received = {0};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++) {
    post_points(&sorted[direction], direction, splitters, &out);
    post_runs(&sorted[direction].runs, direction, splitters, &out);
  }
  if (xti_sparse_try_exchange(comm, &out, &received))
    match_and_reply(comm, splitters, &received, replies);
  xti_sparse_clear(&out);
  xti_sparse_clear(&received);
}

static void sort_lists(const Xt_idxlist lists[2], struct xti_sorted_list sorted[2]) {
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++)
    xti_sorted_list_init(&sorted[direction], lists[direction], direction == XTI_OUT);
}

/* What a rank's two lists are. A rank that has failed counts as OTHER_LISTS. */
enum list_kind { EMPTY_LISTS = 0, ONLY_SECTIONS = 1, OTHER_LISTS = 2 };

static enum list_kind kind_of(const Xt_idxlist lists[2]) {
  if (xti_status()) return OTHER_LISTS;
  enum list_kind kind = EMPTY_LISTS;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct xti_section section;
    if (xti_idxlist_as_section(lists[direction], &section))
      kind = ONLY_SECTIONS;
    else if (xt_idxlist_get_num_indices(lists[direction]) > 0)
      return OTHER_LISTS;
  }
  return kind;
}

void xti_directory_resolve(struct xti_xmap_messages *map, const Xt_idxlist lists[2],
                           struct xti_pattern **unowned) {
  XTI_TIME_MAP;
  *unowned = NULL;
  map->matched = map->distinct = true;
  xti_check_pointer(lists[XTI_OUT], "src_idxlist");
  xti_check_pointer(lists[XTI_IN], "dst_idxlist");

  /* A rank with short lists or only sections puts off sorting them, in case all have such. The
   * ranks learn that while they choose the splitters. If sections cannot be matched as boxes, they
   * choose again. */
  struct xti_sorted_list sorted[2] = {0};
  struct xti_splitters splitters;
  const enum list_kind kind = kind_of(lists);
  const int num_words = xti_short_lists_write(lists, map->comm, splitters.words);
  const bool sorts_first = kind == OTHER_LISTS && num_words == 0;
  if (sorts_first) sort_lists(lists, sorted);
  if (num_words > 0)
    xti_splitters_choose_or_gather(&splitters, num_words, kind, map->comm);
  else
    xti_splitters_choose(&splitters, sorted, kind, map->comm);
  if (splitters.num_words > 0) {
    xti_short_lists_resolve(map, splitters.words, unowned);
    return;
  }
  if (splitters.flags == ONLY_SECTIONS && xti_directory_resolve_sections(map, lists)) return;
  if (!sorts_first) sort_lists(lists, sorted);
  if (splitters.flags & ONLY_SECTIONS) xti_splitters_choose(&splitters, sorted, 0, map->comm);

  struct xti_sparse_list out = {0}, replies = {0};
  exchange_and_match(map->comm, sorted, &splitters, &out);
  xti_sorted_list_drop_indices(&sorted[XTI_OUT]);
  xti_sorted_list_drop_indices(&sorted[XTI_IN]);
  const bool has_replies = xti_sparse_try_exchange(map->comm, &out, &replies);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    if (has_replies && !xti_status())
      xti_directory_read_replies(&replies, direction, sorted[direction].positions, map, unowned);
    free(sorted[direction].positions);
  }
  xti_sparse_clear(&out);
  xti_sparse_clear(&replies);
}
