/* Links and the ranks that want them meet in a distributed directory, as indices do for a map:
 *
 *   1. All ranks cut the range of destinations into one part a rank, with about equal work.
 *   2. Each rank sends its links, and the destinations that it holds, to the ranks of their parts.
 *   3. Each of those replies with the links of the destinations that it was asked for.
 *
 * That is one reduction and two sparse exchanges. No rank holds more than its own links, those of
 * one part, and those of its destinations. */
#include "remap/deliver.h"

#include "base/error.h"
#include "base/search.h"
#include "comm/sparse.h"
#include "xmap/splitters.h"

/* Links travel as three messages in a row. */
enum { DESTINATIONS, SOURCES, VALUES, REQUEST };

static void post_links(struct xti_sparse_list *out, int rank, const struct xti_links *links,
                       int64_t first, int64_t count) {
  const int64_t size = count * (int64_t)sizeof(Xt_int);
  xti_sparse_add(out, rank, DESTINATIONS, links->dst + first, size);
  xti_sparse_add(out, rank, SOURCES, links->src + first, size);
  xti_sparse_add(out, rank, VALUES, links->values + first * links->width,
                 count * links->width * (int64_t)sizeof(double));
}

static int64_t num_indices(const struct xti_sparse_message *message) {
  return message->bytes / (int64_t)sizeof(Xt_int);
}

static int collect_links(const struct xti_sparse_list *in, int width, struct xti_links *links) {
  int64_t total = 0;
  for (int64_t i = 0; i < in->count; i++)
    if (in->messages[i].label == DESTINATIONS) total += num_indices(&in->messages[i]);
  if (xti_links_init(links, total, width)) return xti_status();
  for (int64_t i = 0; i < in->count; i++) {
    const struct xti_sparse_message *parts = &in->messages[i];
    if (parts->label != DESTINATIONS) continue;
    const struct xti_links slice = {num_indices(parts), width, (Xt_int *)parts[DESTINATIONS].data,
                                    (Xt_int *)parts[SOURCES].data, (double *)parts[VALUES].data};
    xti_links_append(links, &slice, 0, slice.count);
  }
  return xti_links_sort(links);
}

/* How many of the ascending indices lie in the part of the first, which is stored in `*part`. */
static int64_t slice_length(const struct xti_splitters *splitters, const Xt_int *indices,
                            int64_t count, int *part) {
  *part = xti_splitters_find(splitters, indices[0]);
  const int64_t last = xti_splitters_end(splitters, *part);
  return last < INT64_MAX ? xti_lower_bound(indices, count, last + 1) : count;
}

/* A search through a part's links for the destinations of one request. */
struct search {
  const struct xti_links *links;
  const Xt_int *wanted, *wanted_end;
  int64_t first, end; /* the last run of links that it found */
};

static bool find_next_run(struct search *search) {
  const Xt_int *dst = search->links->dst;
  const int64_t count = search->links->count;
  int64_t end = search->end;
  int64_t first = end;
  for (; search->wanted < search->wanted_end && end < count; search->wanted++) {
    const Xt_int index = *search->wanted;
    if (dst[end] < index) {
      if (end > first) break;
      first = end += xti_lower_bound(dst + end, count - end, index);
    }
    while (end < count && dst[end] == index) end++;
  }
  search->first = first;
  search->end = end;
  return end > first;
}

/* Links that lie in one run are sent from where they are. */
static void reply(const struct xti_links *links, const struct xti_sparse_message *request,
                  struct xti_sparse_list *out) {
  const Xt_int *wanted = request->data;
  const struct search start = {.links = links, wanted, wanted + num_indices(request)};
  int64_t first = 0;
  int64_t total = 0;
  int64_t runs = 0;
  for (struct search search = start; find_next_run(&search); runs++) {
    first = search.first;
    total += search.end - search.first;
  }
  if (runs == 1) post_links(out, request->rank, links, first, total);
  if (runs <= 1) return;
  struct xti_links found;
  xti_links_init(&found, total, links->width);
  xti_sparse_adopt(out, found.dst);
  xti_sparse_adopt(out, found.src);
  xti_sparse_adopt(out, found.values);
  if (xti_status()) return;
  for (struct search search = start; find_next_run(&search);)
    xti_links_append(&found, links, search.first, search.end - search.first);
  post_links(out, request->rank, &found, 0, total);
}

void xti_links_deliver(const struct xti_comm *comm, const struct xti_links *given,
                       const Xt_int *wanted, int num_wanted, struct xti_links *delivered) {
  const struct xti_sorted_list sorted[] = {{.points = given->dst, .num_points = (int)given->count},
                                           {.points = wanted, .num_points = num_wanted}};
  struct xti_splitters splitters;
  xti_splitters_choose(&splitters, sorted, 0, comm);

  struct xti_sparse_list out = {0};
  struct xti_sparse_list in = {0};
  int part;
  for (int64_t at = 0, count; at < given->count && !xti_status(); at += count) {
    count = slice_length(&splitters, given->dst + at, given->count - at, &part);
    post_links(&out, part, given, at, count);
  }
  for (int64_t at = 0, count; at < num_wanted && !xti_status(); at += count) {
    count = slice_length(&splitters, wanted + at, num_wanted - at, &part);
    xti_sparse_add(&out, part, REQUEST, wanted + at, count * (int64_t)sizeof *wanted);
  }
  const int status = xti_sparse_exchange(comm, &out, &in);
  xti_sparse_clear(&out);

  struct xti_links of_part = {0};
  out = (struct xti_sparse_list){0};
  if (!status) collect_links(&in, given->width, &of_part);
  for (int64_t i = 0; i < in.count && !xti_status(); i++)
    if (in.messages[i].label == REQUEST) reply(&of_part, &in.messages[i], &out);
  xti_sparse_clear(&in);

  in = (struct xti_sparse_list){0};
  if (!status && !xti_sparse_exchange(comm, &out, &in)) collect_links(&in, given->width, delivered);
  xti_sparse_clear(&out);
  xti_sparse_clear(&in);
  xti_links_clear(&of_part);
}
