/* Maps made from what only the receivers know. Each rank lists the (rank, position) pairs that
 * it wants, and one sparse exchange tells the senders.
 *
 * Composition is built on that. The first map tells each rank in the middle where its values
 * come from, the second map passes this on to the final receivers, and they make requests. Both
 * take time linear in the number of positions. */
#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "xmap/peers.h"
#include "xmap/stored.h"

struct requests {
  int count;
  const int *ranks, *src_positions, *dst_positions;
};

static void check_requests(struct requests requests, int num_peers) {
  if (xti_check_array(requests.ranks, requests.count, "ranks") ||
      xti_check_array(requests.src_positions, requests.count, "src_positions"))
    return;
  for (int i = 0; i < requests.count; i++)
    if (xti_check_below(requests.ranks[i], num_peers, "the rank of a request") ||
        xti_check_count(requests.src_positions[i], "source position") ||
        xti_check_count(requests.dst_positions ? requests.dst_positions[i] : 0,
                        "destination position"))
      return;
}

static void send_requests(struct requests requests, struct xti_xmap_messages *map,
                          struct xti_peer_arrays *arrays) {
  int count = requests.count, *ranks = xti_duplicate(requests.ranks, count, sizeof *ranks);
  int *order = xti_alloc(count, sizeof *order);
  for (int i = 0; order && i < count; i++) order[i] = i;
  if (ranks && order) xti_sort_int(ranks, order, count);
  for (int first = 0, end = 0; ranks && order && first < count && !xti_status(); first = end) {
    while (end < count && ranks[end] == ranks[first]) end++;
    int *wanted = xti_peer_array_new(arrays, XTI_IN, ranks[first], end - first);
    for (int i = first; wanted && i < end; i++) {
      wanted[i - first] = requests.src_positions[order[i]];
      if (requests.dst_positions) order[i] = requests.dst_positions[order[i]];
    }
    xti_xmap_add_message(map, XTI_IN, ranks[first],
                         xti_pattern_from_ints(end - first, order + first));
  }
  free(ranks);
  free(order);
}

/* Collective. */
static void resolve_requests(struct requests requests, int64_t src_size,
                             struct xti_xmap_messages *map) {
  struct xti_peer_arrays arrays = {.comm = map->comm};
  if (!xti_status()) send_requests(requests, map, &arrays);
  xti_peer_arrays_exchange(&arrays);
  for (int64_t i = 0; i < arrays.in.count && !xti_status(); i++) {
    const struct xti_sparse_message *array = &arrays.in.messages[i];
    int peer = array->rank - map->comm->peer_base;
    struct xti_pattern *wanted =
        xti_pattern_from_ints(array->bytes / (int64_t)sizeof(int), array->data);
    if (wanted && wanted->high > src_size)
      xti_record(XT_ERR_RANGE, "is asked by rank %d for position %" PRId64 ", but has %" PRId64,
                 peer, wanted->high - 1, src_size);
    xti_xmap_add_message(map, XTI_OUT, peer, wanted);
  }
  xti_peer_arrays_clear(&arrays);
  map->matched = true;
}

Xt_xmap xt_xmap_requests_new(int src_size, int count, const int *ranks, const int *src_positions,
                             const int *dst_positions, MPI_Comm comm) {
  XTI_API;
  struct xti_xmap_messages map = {.comm = xti_comm_acquire(comm), .distinct = !dst_positions};
  if (!map.comm) return NULL;
  struct requests requests = {count, ranks, src_positions, dst_positions};
  xti_check_count(src_size, "src_size");
  if (!xti_check_on_host(dst_positions, "dst_positions"))
    check_requests(requests, map.comm->num_peers);
  resolve_requests(requests, src_size, &map);
  return xti_xmap_finish(&map);
}

/* Where the first map takes the value for a position in the middle from. */
struct origin {
  int rank, position;
};

enum { UNFILLED = -1, FILLED_TWICE = -2 };

struct middle {
  int64_t low, high;
  struct origin *origins; /* of the positions from `low` to `high` - 1 */
};

/* Collective over the first map's communicator. */
static void find_origins(const struct xti_xmap_messages *first, struct middle *middle) {
  const struct xti_xmap_message *list = first->list[XTI_IN], *end = list + first->count[XTI_IN];
  struct xti_peer_arrays arrays = {.comm = first->comm};
  xti_peer_arrays_add_positions(&arrays, first, XTI_OUT);
  for (const struct xti_xmap_message *message = list; message < end; message++) {
    middle->low =
        message == list ? message->positions->low : xti_min(middle->low, message->positions->low);
    middle->high = xti_max(middle->high, message->positions->high);
  }
  int64_t size = middle->high - middle->low;
  if (!xti_peer_arrays_exchange(&arrays))
    middle->origins = xti_alloc(size, sizeof *middle->origins);
  for (int64_t p = 0; middle->origins && p < size; p++)
    middle->origins[p] = (struct origin){UNFILLED, 0};
  for (const struct xti_xmap_message *message = list; middle->origins && message < end; message++) {
    const int *there = xti_peer_array_from(&arrays, XTI_IN, message->rank, NULL);
    int *here = xti_positions_array(message->positions);
    for (int64_t i = 0; here && i < message->positions->size; i++) {
      struct origin *origin = &middle->origins[here[i] - middle->low];
      *origin = (struct origin){origin->rank == UNFILLED ? message->rank : FILLED_TWICE, there[i]};
    }
    free(here);
  }
  xti_peer_arrays_clear(&arrays);
}

/* The array for the peer holds all ranks, and then all positions. */
static void send_origins(const struct middle *middle, const struct xti_xmap_message *message,
                         struct xti_peer_arrays *arrays) {
  int64_t count = message->positions->size;
  int *array = xti_peer_array_new(arrays, XTI_OUT, message->rank, 2 * count);
  if (!array) return;
  xti_pattern_to_ints(message->positions, array);
  for (int64_t i = 0; i < count; i++) {
    struct origin origin = {UNFILLED, 0};
    if (array[i] >= middle->low && array[i] < middle->high)
      origin = middle->origins[array[i] - middle->low];
    if (origin.rank == FILLED_TWICE) {
      xti_record(XT_ERR_COLLISION, "gets two values for position %d from the first map", array[i]);
      return;
    }
    array[i] = origin.rank;
    array[count + i] = origin.position;
  }
}

/* The three arrays lie in one, which starts at `ranks` and which the caller frees. */
static struct requests gather_requests(const struct xti_xmap_messages *second,
                                       const struct xti_peer_arrays *arrays) {
  int64_t total = 0;
  for (int m = 0; m < second->count[XTI_IN]; m++) total += second->list[XTI_IN][m].positions->size;
  if (total > INT_MAX)
    xti_record(XT_ERR_RANGE, "receives %" PRId64 " values, which overflows an int", total);
  int *ranks = xti_status() ? NULL : xti_alloc(total, 3 * sizeof(int)), count = 0;
  if (!ranks) return (struct requests){0};
  int *src = ranks + total, *dst = src + total;
  for (int m = 0; m < second->count[XTI_IN]; m++) {
    const struct xti_xmap_message *message = &second->list[XTI_IN][m];
    const int *array = xti_peer_array_from(arrays, XTI_IN, message->rank, NULL),
              *here = dst + count;
    xti_pattern_to_ints(message->positions, dst + count);
    for (int64_t i = 0, size = message->positions->size; i < size; i++)
      if (array[i] != UNFILLED) {
        ranks[count] = array[i];
        src[count] = array[size + i];
        dst[count++] = here[i];
      }
  }
  return (struct requests){count, ranks, src, dst};
}

static void check_composable(const struct xti_comm *first, const struct xti_comm *second) {
  MPI_Group groups[2];
  int relation;
  MPI_Comm_group(first->handle, &groups[0]);
  MPI_Comm_group(second->handle, &groups[1]);
  MPI_Group_compare(groups[0], groups[1], &relation);
  MPI_Group_free(&groups[0]);
  MPI_Group_free(&groups[1]);
  if (relation != MPI_IDENT)
    xti_record(XT_ERR_MISMATCH, "passed two maps whose communicators have different groups");
  if (first->is_inter && second->is_inter)
    xti_record(XT_ERR_ARGUMENT, "passed two maps on intercommunicators");
}

static void compose(struct xti_xmap_messages *first, struct xti_xmap_messages *second,
                    struct xti_xmap_messages *map) {
  /* A failure on one communicator reaches the other's ranks at the next step on that one. */
  xti_check_ends(first);
  xti_check_ends(second);
  struct middle middle = {0};
  if (!xti_agree(map->comm->wire)) find_origins(first, &middle);
  struct xti_peer_arrays arrays = {.comm = second->comm};
  for (int m = 0; m < second->count[XTI_OUT] && !xti_status(); m++)
    send_origins(&middle, &second->list[XTI_OUT][m], &arrays);
  free(middle.origins);
  xti_peer_arrays_exchange(&arrays);
  struct requests requests = xti_status() ? (struct requests){0} : gather_requests(second, &arrays);
  xti_peer_arrays_clear(&arrays);
  resolve_requests(requests, INT64_MAX, map);
  free((void *)requests.ranks);
  map->distinct = second->distinct;
}

Xt_xmap xt_xmap_compose(Xt_xmap first, Xt_xmap second) {
  XTI_API;
  struct xti_xmap_messages maps[2], map = {0};
  xti_xmap_read(first, &maps[0]);
  xti_xmap_read(second, &maps[1]);
  if (maps[0].comm && maps[1].comm) check_composable(maps[0].comm, maps[1].comm);
  /* Of two communicators that go together, an intercommunicator holds all ranks concerned. */
  struct xti_comm *widest = maps[!maps[0].comm || (maps[1].comm && maps[1].comm->is_inter)].comm;
  if (widest) map.comm = xti_comm_retain(widest);
  if (widest && !xti_agree(widest->wire)) compose(&maps[0], &maps[1], &map);
  xti_xmap_messages_clear(&maps[0]);
  xti_xmap_messages_clear(&maps[1]);
  return xti_xmap_finish(&map);
}
