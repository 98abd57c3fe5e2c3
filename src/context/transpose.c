/* Tiled transposes. At each step the ranks meet in pairs, and each meets every other once. */
#include <limits.h>

#include "base/arith.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "comm/comm.h"
#include "context/round.h"

static int partner_at(Xt_context context, int step) {
  return step - context->rank + (step < context->rank ? context->size : 0);
}

int xt_context_transpose(Xt_context context, void *tiles, int count, MPI_Datatype datatype) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  void *copy = NULL;
  if (!xti_check_array(tiles, count, "tiles"))
    copy = xti_items_make_room(&context->workspace, &round.type, count);
  if (!xti_round_announce(&round, XTI_TRANSPOSE, 0, count)) return xti_round_finish(&round);
  for (int step = 0; step < context->size; step++) {
    const int partner = partner_at(context, step);
    if (partner == context->rank) continue;
    char *tile = xti_item(&round.type, tiles, (int64_t)partner * count);
    xti_items_copy(context, &round.type, copy, tile, count);
    xti_round_step(&round, (struct xti_parcel){copy, count, partner},
                   (struct xti_parcel){tile, count, partner});
  }
  return xti_round_finish(&round);
}

static int check_per_rank(Xt_context context, const int *values, const char *name) {
  if (xti_check_pointer(values, name)) return XT_ERR_ARGUMENT;
  for (int rank = 0; rank < context->size; rank++)
    if (values[rank] < 0)
      return xti_fail(XT_ERR_ARGUMENT, "passed a negative %s[%d] (%d)", name, rank, values[rank]);
  return 0;
}

/* A rank that has failed sends -1 to all, which then learn the cause. */
static int exchange_counts(Xt_context context, const int *send_counts, int *received) {
  if (xti_status()) {
    for (int rank = 0; rank < context->size; rank++) context->counts[rank] = -1;
    send_counts = context->counts;
  }
  if (xti_mpi(MPI_Alltoall(send_counts, 1, MPI_INT, received, 1, MPI_INT, context->collectives)))
    return xti_status();
  for (int rank = 0; rank < context->size; rank++)
    if (received[rank] < 0) return xti_agree(context->collectives);
  return 0;
}

int xt_context_transpose_layout(Xt_context context, const int *send_counts, int *recv_counts,
                                int *recv_offsets, int *recv_total) {
  XTI_API;
  if (xti_context_check(context)) return xti_status();
  struct xti_round round = {.context = context};
  check_per_rank(context, send_counts, "send_counts");
  xti_check_pointer(recv_counts, "recv_counts");
  xti_check_pointer(recv_offsets, "recv_offsets");
  xti_check_pointer(recv_total, "recv_total");
  int *received = context->counts + context->size;
  if (!xti_round_announce(&round, XTI_TRANSPOSE_LAYOUT, 0, 0) ||
      exchange_counts(context, send_counts, received) || xti_status())
    return xti_round_finish(&round);
  int64_t total = 0;
  for (int rank = 0; rank < context->size; total += received[rank++]) {
    recv_counts[rank] = received[rank];
    recv_offsets[rank] = (int)xti_min(total, INT_MAX);
  }
  *recv_total = (int)xti_min(total, INT_MAX);
  if (total > INT_MAX)
    xti_record(XT_ERR_RANGE, "would receive %" PRId64 " elements, which overflows an int", total);
  return xti_round_finish(&round);
}

struct tiling {
  const void *array;
  const int *counts, *offsets;
  int64_t low, high; /* bound all tiles that are not empty */
  bool ascending;    /* each such tile starts after the one before has ended */
};

static int measure(Xt_context context, struct tiling *tiling, const char *const names[3]) {
  if (check_per_rank(context, tiling->counts, names[1]) ||
      check_per_rank(context, tiling->offsets, names[2]))
    return XT_ERR_ARGUMENT;
  tiling->low = INT_MAX, tiling->high = 0, tiling->ascending = true;
  for (int rank = 0; rank < context->size; rank++) {
    if (tiling->counts[rank] == 0) continue;
    const int64_t start = tiling->offsets[rank];
    tiling->ascending &= start >= tiling->high;
    tiling->low = xti_min(tiling->low, start);
    tiling->high = xti_max(tiling->high, start + tiling->counts[rank]);
  }
  return xti_check_array(tiling->array, tiling->high, names[0]);
}

static int check_no_collision(Xt_context context, const struct tiling *tiling) {
  if (tiling->ascending) return 0;
  int *starts = context->counts, *ranks = starts + context->size, count = 0;
  for (int rank = 0; rank < context->size; rank++)
    if (tiling->counts[rank] > 0) starts[count] = tiling->offsets[rank], ranks[count++] = rank;
  if (xti_sort_int(starts, ranks, count)) return xti_status();
  for (int i = 1; i < count; i++)
    if (starts[i] - starts[i - 1] < tiling->counts[ranks[i - 1]])
      return xti_fail(XT_ERR_COLLISION, "would put tiles from ranks %d and %d at offset %d",
                      ranks[i - 1], ranks[i], starts[i]);
  return 0;
}

static void check_tilings(const struct xti_round *round, struct tiling *out, struct tiling *in) {
  static const char *const out_names[] = {"data", "send_counts", "send_offsets"};
  static const char *const in_names[] = {"result", "recv_counts", "recv_offsets"};
  Xt_context context = round->context;
  if (measure(context, out, out_names) || measure(context, in, in_names) ||
      check_no_collision(context, in) ||
      xti_items_check_apart(&round->type, xti_item(&round->type, out->array, out->low),
                            out->high - out->low, xti_item(&round->type, in->array, in->low),
                            in->high - in->low))
    return;
  if (out->counts[context->rank] != in->counts[context->rank])
    xti_record(XT_ERR_MISMATCH, "sends %d elements to itself, and expects %d",
               out->counts[context->rank], in->counts[context->rank]);
}

static struct xti_parcel tile_for(const struct xti_round *round, const struct tiling *tiling,
                                  int rank) {
  if (xti_status()) return (struct xti_parcel){.rank = rank};
  return (struct xti_parcel){xti_item(&round->type, tiling->array, tiling->offsets[rank]),
                             tiling->counts[rank], rank};
}

int xt_context_transpose_varying(Xt_context context, const void *data, const int *send_counts,
                                 const int *send_offsets, void *result, const int *recv_counts,
                                 const int *recv_offsets, MPI_Datatype datatype) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  struct tiling sent = {.array = data, .counts = send_counts, .offsets = send_offsets};
  struct tiling received = {.array = result, .counts = recv_counts, .offsets = recv_offsets};
  check_tilings(&round, &sent, &received);
  if (!xti_round_announce(&round, XTI_TRANSPOSE_VARYING, 0, 0)) return xti_round_finish(&round);
  for (int step = 0; step < context->size; step++) {
    const int partner = partner_at(context, step);
    if (partner != context->rank)
      xti_round_step(&round, tile_for(&round, &sent, partner),
                     tile_for(&round, &received, partner));
  }
  const struct xti_parcel own = tile_for(&round, &sent, context->rank);
  xti_items_copy(context, &round.type, (void *)tile_for(&round, &received, context->rank).data,
                 own.data, own.count);
  return xti_round_finish(&round);
}
