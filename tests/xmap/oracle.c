#include "xmap/oracle.h"

#include <stdlib.h>

struct groups groups_new(bool inter) {
  struct groups groups = {test_comm, 0};
  if (!inter || test_size == 1) return groups;
  groups.split = 1 + test_random(test_size - 1);
  bool upper = test_rank >= groups.split;
  MPI_Comm own;
  MPI_Comm_split(test_comm, upper, 0, &own);
  MPI_Intercomm_create(own, 0, test_comm, upper ? 0 : groups.split, 0, &groups.comm);
  MPI_Comm_free(&own);
  return groups;
}

void groups_free(struct groups *groups) {
  if (groups->split) MPI_Comm_free(&groups->comm);
}

bool are_peers(struct groups groups, int a, int b) {
  return !groups.split || (a < groups.split) != (b < groups.split);
}

int rank_as_peer(struct groups groups, int rank) {
  return rank < groups.split ? rank : rank - groups.split;
}

static void *grown(void *items, int count, size_t size) {
  if (count & (count - 1)) return items;
  void *larger = realloc(items, (2 * (size_t)count + 1) * size);
  if (!larger) abort();
  return larger;
}

void list_add(struct list *list, Xt_int index) {
  list->indices = grown(list->indices, list->count, sizeof index);
  list->indices[list->count++] = index;
}

void moves_add(struct moves *moves, struct move move) {
  moves->items = grown(moves->items, moves->count, sizeof move);
  moves->items[moves->count++] = move;
}

struct entry {
  Xt_int index;
  int wanted, rank, position;
};

static int by_index(const void *left, const void *right) {
  const struct entry *a = left, *b = right;
  if (a->index != b->index) return a->index < b->index ? -1 : 1;
  if (a->wanted != b->wanted) return a->wanted - b->wanted;
  return a->rank != b->rank ? a->rank - b->rank : a->position - b->position;
}

struct moves expected_moves(const struct list *src, const struct list *dst, struct groups groups) {
  size_t count = 0;
  for (int r = 0; r < test_size; r++) count += (size_t)src[r].count + (size_t)dst[r].count;
  struct entry *entries = calloc(count + 1, sizeof *entries), *next = entries;
  for (int r = 0; r < test_size; r++) {
    for (int i = 0; i < src[r].count; i++) *next++ = (struct entry){src[r].indices[i], 0, r, i};
    for (int i = 0; i < dst[r].count; i++) *next++ = (struct entry){dst[r].indices[i], 1, r, i};
  }
  qsort(entries, count, sizeof *entries, by_index);
  struct moves moves = {0};
  for (const struct entry *want = entries, *first = entries; want < next; want++) {
    if (want->index != first->index) first = want;
    if (!want->wanted) continue;
    const struct entry *holder = first;
    while (!holder->wanted && !are_peers(groups, holder->rank, want->rank)) holder++;
    moves_add(&moves, holder->wanted ? (struct move){-1, -1, want->rank, want->position}
                                     : (struct move){holder->rank, holder->position, want->rank,
                                                     want->position});
  }
  free(entries);
  return moves;
}

/* Check's assertions are too slow for inner loops. */
static void assert_message(Xt_xmap_iter iter, struct list expected) {
  ck_assert_int_eq(xt_xmap_iterator_get_num_transfer_pos(iter), expected.count);
  const int *positions = xt_xmap_iterator_get_transfer_pos(iter);
  for (int i = 0; i < expected.count; i++)
    if (positions[i] != expected.indices[i]) ck_assert_int_eq(positions[i], expected.indices[i]);
  const struct Xt_pos_ext *extents = xt_xmap_iterator_get_transfer_pos_ext(iter);
  int at = 0, wrong = 0;
  for (int e = 0; e < xt_xmap_iterator_get_num_transfer_pos_ext(iter); e++)
    for (int k = 0; k < abs(extents[e].size); k++, at++)
      wrong += at >= expected.count ||
               positions[at] != extents[e].start + (extents[e].size < 0 ? -k : k);
  ck_assert_int_eq(wrong, 0);
  ck_assert_int_eq(at, expected.count);
}

static struct list message_with(int peer, bool out, struct moves moves) {
  struct list positions = {0};
  for (int i = 0; i < moves.count; i++) {
    struct move move = moves.items[i];
    if (move.from == (out ? test_rank : peer) && move.to == (out ? peer : test_rank))
      list_add(&positions, out ? move.src : move.dst);
  }
  return positions;
}

static void assert_direction(Xt_xmap xmap, bool out, struct moves moves, struct groups groups) {
  int ranks[MAX_RANKS], count = 0;
  Xt_int largest = 0;
  (out ? xt_xmap_get_destination_ranks : xt_xmap_get_source_ranks)(xmap, ranks);
  Xt_xmap_iter iter = (out ? xt_xmap_get_out_iterator : xt_xmap_get_in_iterator)(xmap);
  bool more = iter != NULL;
  for (int r = 0; r < test_size; r++) {
    struct list expected = message_with(r, out, moves);
    if (!expected.indices) continue;
    for (int i = 0; i < expected.count; i++)
      if (expected.indices[i] > largest) largest = expected.indices[i];
    ck_assert(more);
    ck_assert_int_eq(ranks[count++], rank_as_peer(groups, r));
    ck_assert_int_eq(xt_xmap_iterator_get_rank(iter), rank_as_peer(groups, r));
    assert_message(iter, expected);
    more = xt_xmap_iterator_next(iter);
    free(expected.indices);
  }
  ck_assert(!more);
  xt_xmap_iterator_delete(iter);
  ck_assert_int_eq((out ? xt_xmap_get_num_destinations : xt_xmap_get_num_sources)(xmap), count);
  ck_assert_int_eq((out ? xt_xmap_get_max_src_pos : xt_xmap_get_max_dst_pos)(xmap), largest);
}

void assert_moves(Xt_xmap xmap, struct moves moves, struct groups groups) {
  ck_assert_ptr_nonnull(xmap);
  assert_direction(xmap, true, moves, groups);
  assert_direction(xmap, false, moves, groups);
}

void assert_refused(const void *object, const char *text) {
  ck_assert_ptr_null(object);
  test_expect_error(text);
}
