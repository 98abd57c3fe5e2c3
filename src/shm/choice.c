/* The rules by which a sender chooses between packing and one direct copy. They change only the
 * speed, never the result, take constant time for each array, and apply to messages of 8 KiB or
 * more whose receive is posted. The thresholds were measured on an AMD EPYC.
 *
 * A direct copy has a local side, which does the copying, and a remote side. It goes through the
 * arena if the remote arrays are from xt_field_alloc, and otherwise through the kernel. */
#include "shm/choice.h"

#include "base/arith.h"
#include "plan/copy.h"
#include "shm/direct.h"
#include "shm/distance.h"

enum {
  /* Through the arena. Shorter remote runs waste much of each cache line that changes cores. */
  MIN_ARENA_RUN = 256,
  MIN_PART_LINE_RUN = 1024,    /* for a write that starts or ends within lines */
  MIN_ARENA_LISTED_RUN = 2048, /* where each run takes a call of its own */

  /* Through the kernel, which pins the pages of each remote run and walks the local ones. */
  MIN_KERNEL_REMOTE_RUN = 32 * 1024,
  MIN_KERNEL_LOCAL_RUN = 512,
  MIN_KERNEL_MESSAGE = 4 << 20,     /* a smaller one may as well be buffered whole */
  MIN_FAR_KERNEL_MESSAGE = 64 << 20 /* there it is slower than a buffer, and only saves memory */
};

static bool runs_suit_arena(const struct xti_message *message, int64_t remote_run) {
  return remote_run >= (message->is_listed ? MIN_ARENA_LISTED_RUN : MIN_ARENA_RUN);
}

static bool runs_suit_kernel(int64_t local_run, int64_t remote_run) {
  return remote_run >= MIN_KERNEL_REMOTE_RUN && local_run >= MIN_KERNEL_LOCAL_RUN;
}

/* Telling the peer where each lies would take longer than the copy that it saves. */
static bool has_small_fields(const struct xti_message *message) {
  return message->size < (int64_t)message->num_segments * XTI_SMALL_SEGMENT;
}

bool xti_is_worth_describing(const struct xti_view *view) {
  if (view->flat || has_small_fields(view->message)) return false;
  const int64_t run = view->message->mean_run;
  return runs_suit_kernel(INT64_MAX, run) ||
         ((runs_suit_arena(view->message, run) || view->message->whole_lines) &&
          xti_view_is_in_arena(view));
}

static const struct xti_descriptor *receiver_of(const struct xti_transfer *send) {
  return &xti_channel_of(send)->header->receive;
}

bool xti_receiver_is_far(const struct xti_transfer *send) {
  return send->size >= XTI_MIN_DESCRIBED && xti_neighbour_is_far(xti_channel_of(send)->neighbour);
}

/* How many more bytes the sender has to copy than the receiver, in the rest of the exchange. */
static int64_t senders_extra_work(const struct xti_transfer *send) {
  return send->other_work - receiver_of(send)->other_work;
}

/* If one side may leave the library, packing would buffer the whole message, so the kernel takes
 * the large ones. If both are blocking, packed chunks stay in the caches and beat the kernel,
 * unless two near cores with little else to do can each copy half. */
static bool size_suits_kernel(const struct xti_transfer *send, unsigned flags) {
  const bool is_far = xti_receiver_is_far(send);
  if (!send->is_blocking || !(flags & XTI_BLOCKING))
    return send->size >= (is_far ? MIN_FAR_KERNEL_MESSAGE : MIN_KERNEL_MESSAGE);
  const int64_t other_work = send->other_work + receiver_of(send)->other_work;
  return send->size >= 2 * XTI_MIN_KERNEL_CHUNK && other_work < send->size / 4 && !is_far;
}

/* Between far cores, packing is hard to beat. A direct copy does so only if few remote cache lines
 * are partly used. */
static bool suits_distance(const struct xti_transfer *send, int64_t remote_run, bool whole_lines) {
  return !xti_receiver_is_far(send) || remote_run >= XTI_MIN_CHUNK || whole_lines;
}

/* Whole lines that are written past the caches need not be fetched, however short their runs. A
 * line that is written in part may go back and forth, as the receiver fills the rest of it. */
static bool runs_suit_arena_write(const struct xti_transfer *send, int64_t remote_run,
                                  bool whole_lines) {
  /* Short runs are work, which a sender that is much the busier leaves to the receiver. */
  if (remote_run < MIN_PART_LINE_RUN && senders_extra_work(send) > send->size / 2) return false;
  if (whole_lines && xti_receiver_is_far(send)) return true;
  return runs_suit_arena(send->view.message, remote_run) &&
         (whole_lines || remote_run >= MIN_PART_LINE_RUN);
}

bool xti_choose_direct_write(const struct xti_transfer *send, unsigned flags) {
  if (!(flags & XTI_HAS_LAYOUT) || send->view.flat || !xti_direct_writes_allowed()) return false;
  const struct xti_message *message = send->view.message;
  const int64_t remote_run = receiver_of(send)->mean_run;
  if (!suits_distance(send, remote_run, flags & XTI_WHOLE_LINES)) return false;
  if (flags & XTI_IN_ARENA) return runs_suit_arena_write(send, remote_run, flags & XTI_WHOLE_LINES);
  if (message->converts) return false;
  return xti_channel_of(send)->neighbour->allows_kernel_copy && size_suits_kernel(send, flags) &&
         runs_suit_kernel(message->mean_run, remote_run);
}

static bool read_beats_packing(const struct xti_transfer *send, unsigned flags, bool in_arena) {
  const struct xti_message *message = send->view.message;
  if (!suits_distance(send, message->mean_run, message->whole_lines)) return false;
  if (in_arena) return runs_suit_arena(message, message->mean_run);
  return flags & XTI_KERNEL_MAY_READ && size_suits_kernel(send, flags) &&
         runs_suit_kernel(receiver_of(send)->mean_run, message->mean_run);
}

/* The part of the rest that the receiver should read while the sender writes the other, so that
 * both finish together. */
static int64_t receivers_share(const struct xti_transfer *send) {
  const int64_t rest = send->size - send->done;
  const int64_t extra_work = senders_extra_work(send);
  /* Where both are about as busy, each reads all that it receives, which leaves it in its cache. */
  if (send->other_work >= rest / 2 && xti_abs(extra_work) < rest / 4) return rest;
  return xti_max(0, xti_min(rest, (rest + extra_work) / 2));
}

int64_t xti_choose_direct_read(const struct xti_transfer *send, unsigned flags) {
  if (!(flags & XTI_BLOCKING) || send->must_copy || send->view.flat ||
      has_small_fields(send->view.message))
    return 0;
  const bool in_arena = xti_view_is_in_arena(&send->view);
  if (!read_beats_packing(send, flags, in_arena)) return 0;
  const bool can_write = xti_choose_direct_write(send, flags);
  /* A write through the arena beats the kernel, and between far cores any read. */
  if (can_write && flags & XTI_IN_ARENA && (!in_arena || xti_receiver_is_far(send))) return 0;
  const bool only_read_avoids_kernel = in_arena && !(flags & XTI_IN_ARENA);
  const int64_t share =
      !can_write || only_read_avoids_kernel ? send->size - send->done : receivers_share(send);
  return share >= XTI_MIN_DESCRIBED ? share : 0;
}
