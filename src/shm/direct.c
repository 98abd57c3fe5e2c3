#include "shm/direct.h"

#include <string.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "shm/allocator.h"
#include "shm/sketch.h"

enum {
  /* Only a dense stream should cross between cores: shorter runs waste much of each cache line. */
  MIN_MAPPED_RUN = 256,
  MIN_LISTED_RUN = 2048, /* where each needs a kernel call of its own */
  /* The kernel pins the pages of each far run, and walks the near ones one by one. */
  MIN_KERNEL_FAR_RUN = 32 * 1024,
  MIN_KERNEL_NEAR_RUN = 512,
  BATCH = 512
};

bool xti_direct_pays(bool listed, int64_t near_run, int64_t far_run, bool far_in_arena,
                     bool reachable) {
  if (far_in_arena) return far_run >= (listed ? MIN_LISTED_RUN : MIN_MAPPED_RUN);
  return reachable && far_run >= MIN_KERNEL_FAR_RUN && near_run >= MIN_KERNEL_NEAR_RUN;
}

bool xti_direct_may_write(void) {
  static atomic_int answer = -1;
  if (answer < 0) {
    const char *preloaded = getenv("LD_PRELOAD"); /* valgrind adds its tool's library there */
    answer = !preloaded || !strstr(preloaded, "vgpreload_memcheck");
  }
  return answer;
}

bool xti_direct_in_arena(const struct xti_view *view) {
  for (int i = 0; i < view->message->num_segments; i++) {
    const struct xti_segment *segment = &view->message->segments[i];
    uintptr_t base = (uintptr_t)view->bases[segment->array];
    if (!xti_arena_holds(base + (uintptr_t)segment->pattern->low,
                         base + (uintptr_t)segment->pattern->high))
      return false;
  }
  return true;
}

static bool make_room_for_addresses(struct xti_channel *channel, int64_t count) {
  if (count <= channel->own_capacity) return true;
  uint64_t *addresses = xti_arena_alloc(count * (int64_t)sizeof *addresses, channel->rank);
  if (!addresses) return false;
  if (channel->own_addresses)
    xti_arena_free(channel->own_addresses, channel->own_capacity * (int64_t)sizeof *addresses);
  channel->own_addresses = addresses, channel->own_capacity = count;
  return true;
}

/* Storing only what has changed lets the peer keep the cache line. */
static void update(uint64_t *word, uint64_t value) {
  if (*word != value) *word = value;
}

int xti_direct_describe(const struct xti_transfer *transfer, struct xti_notice *notice) {
  struct xti_channel *channel = transfer->link->channel;
  struct xti_message *message = transfer->view.message;
  if (transfer->view.flat || message->mean_run < MIN_MAPPED_RUN) return -1;
  bool in_arena = xti_direct_in_arena(&transfer->view);
  if (!xti_direct_pays(message->is_listed, INT64_MAX, message->mean_run, in_arena, true)) return -1;
  const struct xti_sketch *sketch = xti_sketch_of(message, channel->rank);
  if (!sketch || !make_room_for_addresses(channel, message->num_segments)) return -1;
  for (int i = 0; i < message->num_segments; i++)
    update(&channel->own_addresses[i], (uintptr_t)transfer->view.bases[message->segments[i].array]);
  notice->sketch = xti_offset_of(sketch);
  notice->addresses = xti_offset_of(channel->own_addresses);
  return in_arena ? XTI_IN_ARENA : 0;
}

/* The peer's message, at addresses of this process if it lies in the arena, else of the peer's. */
static bool view_peer(struct xti_channel *channel, const struct xti_notice *notice, bool in_arena,
                      struct xti_view *view) {
  struct xti_neighbour *neighbour = channel->neighbour;
  xti_neighbour_update(neighbour);
  const struct xti_sketch *sketch = xti_at(neighbour->base, notice->sketch);
  struct xti_message *message = &channel->peer_message;
  if (channel->peer_serial != sketch->serial) {
    xti_message_clear(message);
    channel->peer_serial = 0;
    if (xti_sketch_read(sketch, message) ||
        xti_reserve(&channel->peer_bases, &channel->peer_capacity, message->num_segments,
                    sizeof *channel->peer_bases))
      return false;
    channel->peer_serial = sketch->serial;
  }
  const uint64_t *addresses = xti_at(neighbour->base, notice->addresses);
  uint64_t shift = in_arena ? (uintptr_t)neighbour->base - neighbour->id.address : 0;
  for (int i = 0; i < message->num_segments; i++)
    channel->peer_bases[i] = (char *)(uintptr_t)(addresses[i] + shift);
  *view = (struct xti_view){.message = message, .bases = channel->peer_bases};
  return true;
}

#ifdef HAVE_PROCESS_VM_READV
static unsigned long read_vectors(const struct xti_view *view, int64_t begin, int64_t *end,
                                  struct iovec vectors[BATCH]) {
  struct xti_span spans[BATCH];
  int count = xti_view_read_spans(view, &begin, *end, spans, BATCH);
  for (int i = 0; i < count; i++)
    vectors[i] = (struct iovec){(void *)(intptr_t)spans[i].start, (size_t)spans[i].length};
  *end = begin;
  return (unsigned long)count;
}

/* The kernel stops at the end of the shorter list. */
static bool copy_by_kernel(int pid, const struct xti_view *near, const struct xti_view *far,
                           bool writing, int64_t begin, int64_t end) {
  struct iovec here[BATCH], there[BATCH];
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    unsigned long num_here = read_vectors(near, begin, &stop, here);
    unsigned long num_there = read_vectors(far, begin, &stop, there);
    ssize_t copied = writing ? process_vm_writev(pid, here, num_here, there, num_there, 0)
                             : process_vm_readv(pid, here, num_here, there, num_there, 0);
    if (copied != stop - begin) return false;
  }
  return true;
}
#else
static bool copy_by_kernel(int pid, const struct xti_view *near, const struct xti_view *far,
                           bool writing, int64_t begin, int64_t end) {
  (void)pid, (void)near, (void)far, (void)writing, (void)begin, (void)end;
  return false;
}
#endif

bool xti_direct_copy(struct xti_transfer *transfer, const struct xti_notice *peer, bool in_arena,
                     int64_t end) {
  struct xti_channel *channel = transfer->link->channel;
  const struct xti_view *near = &transfer->view;
  struct xti_view far;
  if (!view_peer(channel, peer, in_arena, &far)) {
    xti_transfer_fail(transfer);
    return false;
  }
  if (in_arena && !channel->is_sender) {
    xti_transfer_deliver(transfer, &far, end);
    return true;
  }
  far.past_cache = xti_neighbour_is_far(channel->neighbour);
  if (in_arena)
    xti_view_copy(&far, near, transfer->done, end, transfer->link->threads);
  else if (!copy_by_kernel(channel->neighbour->id.pid, near, &far, channel->is_sender,
                           transfer->done, end)) {
    channel->neighbour->reachable = false;
    return false;
  }
  transfer->done = end;
  return true;
}
