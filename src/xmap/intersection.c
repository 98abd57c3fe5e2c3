/* Maps from messages that the caller has worked out, given as positions or as index lists. The
 * two ends compare their lengths. If the messages fill each destination position once, that is
 * all; otherwise the receivers settle who sends what, and tell the senders. */
#include <crosstide/xmap.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/inspect.h"
#include "xmap/directory.h"
#include "xmap/peers.h"
#include "xmap/progression.h"

static const char *const COM_NAMES[] = {"src_com", "dst_com"};

Xt_xmap xt_xmap_intersection_pos_new(int num_src_msg, const struct Xt_com_pos *src_com,
                                     int num_dst_msg, const struct Xt_com_pos *dst_com,
                                     MPI_Comm comm) {
  XTI_API;
  struct xti_xmap_messages map = {.comm = xti_comm_acquire(comm)};
  if (!map.comm) return NULL;
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct Xt_com_pos *com = direction == XTI_OUT ? src_com : dst_com;
    int count = direction == XTI_OUT ? num_src_msg : num_dst_msg;
    if (xti_check_array(com, count, COM_NAMES[direction])) break;
    for (int i = 0; i < count; i++) {
      if (xti_check_below(com[i].rank, map.comm->num_peers, "the rank of a message") ||
          xti_check_array(com[i].transfer_pos, com[i].num_transfer_pos, "transfer_pos"))
        break;
      struct xti_pattern *positions =
          xti_pattern_from_ints(com[i].num_transfer_pos, com[i].transfer_pos);
      xti_xmap_add_message(&map, direction, com[i].rank,
                           xti_checked_positions(positions, "in a message"));
    }
    xti_xmap_join_messages(&map, direction);
  }
  xti_check_ends(&map);
  return xti_xmap_finish(&map);
}

static struct xti_pattern *find_points(Xt_idxlist list, struct Xt_com_list com,
                                       enum xti_direction direction) {
  int count = xt_idxlist_get_num_indices(com.list);
  const Xt_int *indices = xt_idxlist_get_indices_const(com.list);
  int *positions = xti_status() ? NULL : xti_alloc(count, sizeof *positions);
  if (!positions) return NULL;
  if (xt_idxlist_get_positions_of_indices(list, indices, count, positions, 0) > 0) {
    int i = 0;
    while (positions[i] >= 0) i++;
    xti_record(XT_ERR_NOT_FOUND, "lists index %" XT_INT_FMT " for rank %d in %s, but not in %s",
               indices[i], com.rank, COM_NAMES[direction],
               direction == XTI_OUT ? "src_idxlist" : "dst_idxlist");
  }
  struct xti_pattern *pattern = xti_status() ? NULL : xti_pattern_from_ints(count, positions);
  free(positions);
  return pattern;
}

/* The first position in `list` of each index of a message. */
static struct xti_pattern *find_positions(Xt_idxlist list, struct Xt_com_list com,
                                          enum xti_direction direction) {
  if (xti_idxlist_vector(com.list)) return find_points(list, com, direction);
  struct Xt_stripe *stripes = NULL;
  struct Xt_pos_ext *extents = NULL;
  int num_stripes = 0, num_extents = 0;
  bool found = !xt_idxlist_get_index_stripes(com.list, &stripes, &num_stripes) &&
               !xt_idxlist_get_pos_exts_of_index_stripes(list, num_stripes, stripes, &num_extents,
                                                         &extents, 0);
  free(stripes);
  struct xti_pattern *pattern =
      found ? xti_pattern_from_extents(num_extents, extents) : find_points(list, com, direction);
  free(extents);
  return pattern;
}

static void add_intersections(struct xti_xmap_messages *map, enum xti_direction direction,
                              int count, const struct Xt_com_list *com, Xt_idxlist list) {
  if (xti_check_array(com, count, COM_NAMES[direction])) return;
  for (int i = 0; i < count && !xti_status(); i++)
    if (!xti_check_below(com[i].rank, map->comm->num_peers, "the rank of a message") &&
        !xti_check_pointer(com[i].list, "the list of a message"))
      xti_xmap_add_message(map, direction, com[i].rank, find_positions(list, com[i], direction));
  xti_xmap_join_messages(map, direction);
}

static bool fills_each_once(const struct xti_xmap_messages *map, int dst_size) {
  int count = map->count[XTI_IN];
  int64_t total = 0;
  for (int m = 0; m < count; m++) total += map->list[XTI_IN][m].positions->size;
  struct xti_pattern **parts = total == dst_size ? xti_alloc(count, sizeof *parts) : NULL;
  if (!parts) return false;
  for (int m = 0; m < count; m++) parts[m] = xti_pattern_retain(map->list[XTI_IN][m].positions);
  struct xti_pattern *all = xti_pattern_concat(count, parts);
  bool once = all && xti_pattern_repeats(all) == 0;
  xti_pattern_release(all);
  free(parts);
  return once;
}

/* One for each position of the destination. The members other than `next` count only at the first
 * position of each index. */
struct place {
  int next;     /* the next position with the same index, or -1 */
  int unfilled; /* the first such position that no entry fills yet, or -1 */
  int sender;   /* the lowest rank that offers the index */
  int offers;   /* how many of that rank's entries are still to come */
};

static struct place *chain_duplicates(Xt_idxlist dst, int count) {
  const Xt_int *indices = xt_idxlist_get_indices_const(dst);
  Xt_int *sorted = xti_alloc(count, sizeof *sorted + sizeof(int));
  struct place *places = xti_status() ? NULL : xti_alloc(count, sizeof *places);
  int *order = places ? (int *)(sorted + count) : NULL;
  if (places && xti_sort_copy(indices, count, sorted, order)) count = 0;
  for (int i = 0; places && i < count; i++)
    places[order[i]] =
        (struct place){i + 1 < count && sorted[i + 1] == sorted[i] ? order[i + 1] : -1,
                       i == 0 || sorted[i - 1] != sorted[i] ? order[i] : -1, INT_MAX, 0};
  free(sorted);
  return places;
}

static void count_offers(const struct xti_xmap_message *message, struct place *places) {
  int *firsts = xti_positions_array(message->positions);
  for (int64_t i = 0; firsts && i < message->positions->size; i++) {
    struct place *place = &places[firsts[i]];
    if (message->rank < place->sender) {
      place->sender = message->rank;
      place->offers = 0;
    }
    place->offers += message->rank == place->sender;
  }
  free(firsts);
}

struct assignment {
  struct place *places;
  struct xti_peer_arrays *arrays;
  int *positions, *entries; /* scratch, as long as the destination */
};

/* The entries for an index fill its positions in turn, and the last one fills all that are left.
 * The sender is told which entries to send, and how often. */
static struct xti_pattern *assign_positions(struct xti_xmap_message message, const void *data) {
  const struct assignment *assignment = data;
  int *firsts = xti_positions_array(message.positions), count = 0;
  for (int i = 0; firsts && i < message.positions->size; i++) {
    struct place *place = &assignment->places[firsts[i]];
    if (place->sender != message.rank) continue;
    place->offers--;
    for (bool wanted = true; wanted && place->unfilled >= 0; wanted = place->offers == 0) {
      assignment->positions[count] = place->unfilled;
      assignment->entries[count++] = i;
      place->unfilled = assignment->places[place->unfilled].next;
    }
  }
  free(firsts);
  xti_pattern_release(message.positions);
  int *array = xti_peer_array_new(assignment->arrays, XTI_IN, message.rank, count);
  for (int i = 0; array && i < count; i++) array[i] = assignment->entries[i];
  return xti_pattern_from_ints(count, assignment->positions);
}

/* Until now each entry points at the first position of its index. */
static void resolve_duplicates(struct xti_xmap_messages *map, Xt_idxlist dst, int dst_size,
                               struct xti_peer_arrays *arrays) {
  struct place *places = chain_duplicates(dst, dst_size);
  int *scratch = xti_alloc(dst_size, 2 * sizeof *scratch);
  if (places && scratch) {
    for (int m = 0; m < map->count[XTI_IN] && !xti_status(); m++)
      count_offers(&map->list[XTI_IN][m], places);
    xti_xmap_transform(map, XTI_IN, assign_positions,
                       &(struct assignment){places, arrays, scratch, scratch + dst_size});
    for (int p = 0; p < dst_size && !xti_status(); p++)
      if (places[p].unfilled >= 0) xti_fail_unowned(dst, p, "is in no list of dst_com");
  }
  free(places);
  free(scratch);
}

Xt_xmap xt_xmap_intersection_new(int num_src_intersections, const struct Xt_com_list *src_com,
                                 int num_dst_intersections, const struct Xt_com_list *dst_com,
                                 Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm) {
  XTI_API;
  struct xti_xmap_messages map = {.comm = xti_comm_acquire(comm), .distinct = true};
  if (!map.comm) return NULL;
  if (!xti_check_pointer(src_idxlist, "src_idxlist") &&
      !xti_check_pointer(dst_idxlist, "dst_idxlist")) {
    add_intersections(&map, XTI_OUT, num_src_intersections, src_com, src_idxlist);
    add_intersections(&map, XTI_IN, num_dst_intersections, dst_com, dst_idxlist);
  }
  if (!xti_check_ends(&map)) {
    struct xti_peer_arrays arrays = {.comm = map.comm};
    int dst_size = xt_idxlist_get_num_indices(dst_idxlist);
    if (!fills_each_once(&map, dst_size)) resolve_duplicates(&map, dst_idxlist, dst_size, &arrays);
    if (!xti_peer_arrays_exchange(&arrays)) xti_select_entries(&arrays, &map, XTI_OUT);
    xti_peer_arrays_clear(&arrays);
  }
  return xti_xmap_finish(&map);
}

Xt_xmap xt_xmap_intersection_ext_new(int num_src_intersections, const struct Xt_com_list *src_com,
                                     int num_dst_intersections, const struct Xt_com_list *dst_com,
                                     Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                     MPI_Comm comm) {
  XTI_API;
  return xt_xmap_intersection_new(num_src_intersections, src_com, num_dst_intersections, dst_com,
                                  src_idxlist, dst_idxlist, comm);
}
