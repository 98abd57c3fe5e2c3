/* Tiled transposes. Every rank trades one message with every other, and has up to XTI_MAX_SENDS of
 * them in flight at once. At step s ranks i and s - i meet, so no rank is everybody's first. */
#include <limits.h>

#include "base/arith.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "comm/wait.h"
#include "context/call.h"

enum { SMALL_WORKSPACE = 256 << 10 };

struct tiling {
  const void *array;
  const int *counts, *offsets; /* for each rank; NULL for consecutive tiles of `count` elements */
  int count;
  int64_t low, high; /* bound all tiles that are not empty */
  bool ascending;    /* each such tile starts after the one before has ended */
};

struct tile {
  void *data;
  int count;
};

static struct tile tile_for(const struct xti_context_call *call, const struct tiling *tiling,
                            int rank) {
  if (xti_status()) return (struct tile){0};
  const int64_t offset = tiling->offsets ? tiling->offsets[rank] : (int64_t)rank * tiling->count;
  return (struct tile){xti_type_at(&call->type, tiling->array, offset),
                       tiling->counts ? tiling->counts[rank] : tiling->count};
}

static int partner_at(Xt_context context, int step) {
  return step - context->rank + (step < context->rank ? context->size : 0);
}

/* Takes `width` steps at once. With `copies`, which has room for so many tiles, it sends from
 * there. Ranks may differ in their width, since all receive in the order of the steps. */
static void trade_tiles(struct xti_context_call *call, const struct tiling *out,
                        const struct tiling *in, int width, void *copies) {
  Xt_context context = call->context;
  for (int first = 0, end; first < context->size; first = end) {
    end = (int)xti_min((int64_t)first + width, context->size);
    for (int step = first; step < end; step++) {
      const int partner = partner_at(context, step);
      if (partner == context->rank) continue;
      const struct tile tile = tile_for(call, out, partner);
      void *sent = tile.data;
      if (copies) sent = xti_type_at(&call->type, copies, (int64_t)call->num_sends * tile.count);
      xti_type_copy(&call->type, sent, tile.data, tile.count);
      xti_context_post(call, partner, sent, tile.count);
    }
    for (int step = first; step < end; step++) {
      const int partner = partner_at(context, step);
      const struct tile tile = tile_for(call, in, partner);
      if (partner == context->rank)
        xti_type_copy(&call->type, tile.data, tile_for(call, out, partner).data, tile.count);
      else
        xti_context_receive(call, partner, tile.data, tile.count);
    }
    xti_context_wait(call);
  }
}

int xt_context_transpose(Xt_context context, void *tiles, int count, MPI_Datatype datatype) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_TRANSPOSE, datatype)) return xti_status();
  int width = XTI_MAX_SENDS;
  void *copies = NULL;
  if (!xti_check_array(tiles, count, "tiles") && count * call.type.size > XTI_INLINE_BYTES) {
    const int64_t fitting = SMALL_WORKSPACE / count / xti_max(call.type.high - call.type.low, 1);
    width = (int)xti_max(1, xti_min(fitting, xti_min(width, context->size)));
    copies = xti_workspace_array(&context->workspace, &call.type, (int64_t)width * count);
  }
  if (!xti_context_proceed(&call, 0, count)) return xti_status();
  const struct tiling tiling = {.array = tiles, .count = count};
  trade_tiles(&call, &tiling, &tiling, width, copies);
  return xti_context_leave(&call);
}

static int check_per_rank(Xt_context context, const int *values, const char *name) {
  if (xti_check_array(values, context->size, name)) return XT_ERR_ARGUMENT;
  for (int rank = 0; rank < context->size; rank++)
    if (values[rank] < 0)
      return xti_fail(XT_ERR_ARGUMENT, "passed a negative %s[%d] (%d)", name, rank, values[rank]);
  return 0;
}

/* A rank that has failed sends -1 to all, which then learn the cause. */
static int exchange_counts(Xt_context context, const int *send_counts, int *received) {
  MPI_Comm wire = context->comm->wire;
  if (xti_status()) {
    for (int rank = 0; rank < context->size; rank++) context->counts[rank] = -1;
    send_counts = context->counts;
  }
  MPI_Request request;
  if (xti_mpi(MPI_Ialltoall(send_counts, 1, MPI_INT, received, 1, MPI_INT, wire, &request)) ||
      xti_wait_all(1, &request))
    return xti_status();
  for (int rank = 0; rank < context->size; rank++)
    if (received[rank] < 0) return xti_agree(wire);
  return xti_status();
}

int xt_context_transpose_layout(Xt_context context, const int *send_counts, int *recv_counts,
                                int *recv_offsets, int *recv_total) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_TRANSPOSE_LAYOUT, MPI_INT)) return xti_status();
  check_per_rank(context, send_counts, "send_counts");
  xti_check_array(recv_counts, context->size, "recv_counts");
  xti_check_array(recv_offsets, context->size, "recv_offsets");
  xti_check_pointer(recv_total, "recv_total");
  int *received = context->counts + context->size;
  if (!xti_context_proceed(&call, 0, 0) || exchange_counts(context, send_counts, received))
    return xti_status();
  int64_t total = 0;
  for (int rank = 0; rank < context->size; rank++) {
    recv_counts[rank] = received[rank];
    recv_offsets[rank] = (int)xti_min(total, INT_MAX);
    total += received[rank];
  }
  *recv_total = (int)xti_min(total, INT_MAX);
  if (total > INT_MAX)
    xti_record(XT_ERR_RANGE, "would receive %" PRId64 " elements, which overflows an int", total);
  return xti_context_leave(&call);
}

static int measure(Xt_context context, struct tiling *tiling, const char *const names[3]) {
  if (check_per_rank(context, tiling->counts, names[1]) ||
      check_per_rank(context, tiling->offsets, names[2]))
    return XT_ERR_ARGUMENT;
  tiling->low = INT_MAX;
  tiling->high = 0;
  tiling->ascending = true;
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
    if (tiling->counts[rank] > 0) {
      starts[count] = tiling->offsets[rank];
      ranks[count++] = rank;
    }
  if (xti_sort_int(starts, ranks, count)) return xti_status();
  for (int i = 1; i < count; i++)
    if (starts[i] - starts[i - 1] < tiling->counts[ranks[i - 1]])
      return xti_fail(XT_ERR_COLLISION, "would put tiles from ranks %d and %d at offset %d",
                      ranks[i - 1], ranks[i], starts[i]);
  return 0;
}

static void check_tilings(const struct xti_context_call *call, struct tiling *out,
                          struct tiling *in) {
  static const char *const out_names[] = {"data", "send_counts", "send_offsets"};
  static const char *const in_names[] = {"result", "recv_counts", "recv_offsets"};
  Xt_context context = call->context;
  if (measure(context, out, out_names) || measure(context, in, in_names) ||
      check_no_collision(context, in) ||
      xti_type_check_apart(&call->type, xti_type_at(&call->type, out->array, out->low),
                           out->high - out->low, xti_type_at(&call->type, in->array, in->low),
                           in->high - in->low))
    return;
  if (out->counts[context->rank] != in->counts[context->rank])
    xti_record(XT_ERR_MISMATCH, "sends %d elements to itself, and expects %d",
               out->counts[context->rank], in->counts[context->rank]);
}

int xt_context_transpose_varying(Xt_context context, const void *data, const int *send_counts,
                                 const int *send_offsets, void *result, const int *recv_counts,
                                 const int *recv_offsets, MPI_Datatype datatype) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_TRANSPOSE_VARYING, datatype)) return xti_status();
  struct tiling out = {.array = data, .counts = send_counts, .offsets = send_offsets};
  struct tiling in = {.array = result, .counts = recv_counts, .offsets = recv_offsets};
  check_tilings(&call, &out, &in);
  if (!xti_context_proceed(&call, 0, 0)) return xti_status();
  trade_tiles(&call, &out, &in, XTI_MAX_SENDS, NULL);
  return xti_context_leave(&call);
}
