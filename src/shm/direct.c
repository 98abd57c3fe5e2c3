/* Direct writes and reads, which save the second copy that packing makes; choice.c says when they
 * pay. Arrays in the peer's arena are mapped here, so our own kernels copy them. Any others take
 * process_vm_writev or process_vm_readv, at one system call for up to 512 runs. */
#include "shm/direct.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "shm/distance.h"

bool xti_direct_writes_allowed(void) {
  static atomic_int answer = -1;
  if (answer < 0) {
    const char *preloaded = getenv("LD_PRELOAD"); /* valgrind adds its tool's library there */
    answer = !preloaded || !strstr(preloaded, "vgpreload_memcheck");
  }
  return answer;
}

#ifdef HAVE_PROCESS_VM_READV
enum { BATCH = 512 };

/* Lists the runs from `begin` on, and lowers `end` to where the list stops. */
static unsigned long list_runs(const struct xti_view *view, int64_t begin, int64_t *end,
                               struct iovec runs[BATCH]) {
  struct xti_span spans[BATCH];
  const int count = xti_view_read_spans(view, &begin, *end, spans, BATCH);
  for (int i = 0; i < count; i++)
    runs[i] = (struct iovec){(void *)(intptr_t)spans[i].start, (size_t)spans[i].length};
  *end = begin;
  return (unsigned long)count;
}

static bool copy_by_kernel(const struct xti_transfer *transfer, const struct xti_view *remote,
                           int64_t end) {
  const int pid = xti_channel_of(transfer)->neighbour->id.pid;
  struct iovec here[BATCH];
  struct iovec there[BATCH];
  for (int64_t begin = transfer->done, stop; begin < end; begin = stop) {
    stop = end;
    const unsigned long num_here = list_runs(&transfer->view, begin, &stop, here);
    const unsigned long num_there = list_runs(remote, begin, &stop, there);
    /* The kernel stops at the end of the shorter list. */
    const ssize_t copied = transfer->link->direction == XTI_OUT
                               ? process_vm_writev(pid, here, num_here, there, num_there, 0)
                               : process_vm_readv(pid, here, num_here, there, num_there, 0);
    if (copied != stop - begin) return false;
  }
  return true;
}
#else
static bool copy_by_kernel(const struct xti_transfer *transfer, const struct xti_view *remote,
                           int64_t end) {
  (void)transfer;
  (void)remote;
  (void)end;
  return false;
}
#endif

bool xti_direct_copy(struct xti_transfer *transfer, const struct xti_descriptor *peer,
                     bool in_arena, int64_t end) {
  struct xti_channel *channel = xti_channel_of(transfer);
  struct xti_view remote;
  if (!xti_layout_read(&channel->layouts, channel->neighbour, peer, in_arena, &remote)) {
    xti_transfer_fail(transfer, NULL);
    return false;
  }
  if (!in_arena) {
    if (!copy_by_kernel(transfer, &remote, end)) {
      channel->neighbour->allows_kernel_copy = false;
      return false;
    }
  } else if (transfer->link->direction == XTI_OUT) {
    remote.past_cache = xti_neighbour_is_far(channel->neighbour);
    xti_view_copy(&remote, &transfer->view, transfer->done, end, transfer->link->threads);
  } else {
    xti_transfer_deliver(transfer, &remote, end);
  }
  transfer->done = end;
  return true;
}
