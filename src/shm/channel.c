/* The memory of a channel: making it, growing and shrinking its ring, and getting it back. An idle
 * channel takes 768 bytes of the sender's arena, and a busy one 1,280, whatever its messages' size.
 */
#include "shm/channel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/lock.h"
#include "shm/allocator.h"

enum {
  FIRST_CELLS = 4,
  /* A full ring makes the sender read the receiver's count, which is a cache miss. So a channel
   * that has carried BUSY cells gets a longer ring. */
  BUSY = 32,
  USUAL_CELLS = 8,
  SWEEP = 32 /* retired channels looked at for each new one, which keeps the cost linear */
};

_Static_assert(sizeof(struct xti_cell) == 2 * XTI_LINE, "a cell is two cache lines");

/* Closed by the sender, and waiting for the receiver to close. */
static STAILQ_HEAD(, xti_channel) retired = STAILQ_HEAD_INITIALIZER(retired);
static int64_t num_retired;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The ring. The free cells are those that follow the sender's current one, so it adds and removes
 * cells there, where the receiver is not looking. */

/* A new cell bears a number that has passed, so that the receiver cannot take it for the next. */
static bool insert_cell(struct xti_channel *channel) {
  struct xti_cell *cell = xti_arena_alloc(sizeof *cell, channel->rank);
  if (!cell) return false;
  atomic_store_explicit(&cell->number, (uint32_t)channel->cells, memory_order_relaxed);
  cell->kind = XTI_CELL_PACKED;
  if (channel->ring_size++ == 0)
    channel->cell = cell;
  else
    cell->next = channel->cell->next;
  channel->cell->next = xti_offset_of(cell);
  return true;
}

static void remove_cell(struct xti_channel *channel) {
  struct xti_cell *cell = xti_at(channel->base, channel->cell->next);
  channel->cell->next = cell->next;
  channel->ring_size--;
  xti_arena_free(cell, sizeof *cell);
}

void xti_channel_refresh(struct xti_channel *channel) {
  channel->seen_started = atomic_load_explicit(&channel->header->started, memory_order_acquire);
  channel->seen_consumed = atomic_load_explicit(&channel->header->consumed, memory_order_acquire);
  const int64_t unread = (int64_t)(channel->cells - channel->seen_consumed);
  while (channel->ring_size > USUAL_CELLS + 2 * unread) remove_cell(channel);
}

bool xti_channel_grow(struct xti_channel *channel) {
  if (channel->cells >= BUSY && channel->ring_size < USUAL_CELLS && insert_cell(channel))
    return true;
  xti_channel_refresh(channel);
  return xti_channel_has_room(channel) || insert_cell(channel);
}

/* The end of a channel. */

/* The receiver has closed, perhaps with cells unread. */
static void take_back_pingpongs(const struct xti_channel *channel) {
  const uint64_t unread = channel->cells - channel->header->consumed;
  const struct xti_cell *cell = channel->cell;
  for (int64_t i = 0; unread > 0 && i < channel->ring_size; i++) {
    if (xti_is_pingpong(cell) && (uint32_t)channel->cells - cell->number < unread) {
      const bool is_own = cell->kind == XTI_CELL_PING;
      xti_neighbour_update(channel->neighbour);
      char *data = xti_at(is_own ? channel->base : channel->neighbour->base, cell->block);
      xti_pingpong_keep(&channel->neighbour->pingpongs, data, 0, is_own);
    }
    cell = xti_at(channel->base, cell->next);
  }
}

static void destroy_sending_end(struct xti_channel *channel) {
  xti_borrower_clear(&channel->borrower);
  while (channel->ring_size > 0) remove_cell(channel);
  if (channel->header) xti_arena_free(channel->header, sizeof *channel->header);
  free(channel);
}

static void sweep_retired(int64_t limit) {
  xti_lock(&lock);
  for (int64_t turns = xti_min(num_retired, limit); turns > 0; turns--) {
    struct xti_channel *channel = STAILQ_FIRST(&retired);
    STAILQ_REMOVE_HEAD(&retired, retired);
    if (atomic_load_explicit(&channel->header->closed, memory_order_acquire)) {
      take_back_pingpongs(channel);
      destroy_sending_end(channel);
      num_retired--;
    } else {
      STAILQ_INSERT_TAIL(&retired, channel, retired);
    }
  }
  xti_unlock(&lock);
}

void xti_channels_release_memory(void) {
  if (xti_arena_is_inherited) return;
  sweep_retired(INT64_MAX);
  xti_blocks_drain();
  xti_neighbours_close();
}

static void release_at_finalize(void) {
  static struct xti_finalizer finalizer = {.run = xti_channels_release_memory};
  xti_at_finalize(&finalizer);
}

static void retire(struct xti_channel *channel) {
  xti_channel_refresh(channel);
  xti_borrower_finish(&channel->borrower);
  xti_lock(&lock);
  STAILQ_INSERT_TAIL(&retired, channel, retired);
  num_retired++;
  xti_unlock(&lock);
}

/* The sender may reuse the memory for a channel that another thread of this process joins. The lock
 * orders the two threads in a way that a thread sanitizer can see. */
static void tell_sender_of_close(struct xti_channel *channel) {
  xti_neighbour_update(channel->neighbour);
  xti_lock(&lock);
  atomic_store_explicit(&channel->header->closed, true, memory_order_release);
  xti_unlock(&lock);
}

void xti_channel_close(struct xti_channel *channel, bool may_be_joined) {
  if (!channel || xti_arena_is_inherited) return;
  xti_layouts_delete(channel->layouts);
  if (!channel->is_sender) {
    tell_sender_of_close(channel);
    free(channel);
  } else if (may_be_joined) {
    retire(channel);
  } else {
    destroy_sending_end(channel);
  }
}

/* The start of a channel. */

struct xti_channel *xti_channel_create(int rank) {
  release_at_finalize();
  sweep_retired(SWEEP);
  struct xti_channel *channel = malloc(sizeof *channel);
  if (!channel) return NULL;
  struct xti_channel_header *header = xti_arena_alloc(sizeof *header, rank);
  *channel = (struct xti_channel){
      .header = header, .base = xti_arena_base, .rank = rank, .is_sender = true};
  while (header && channel->ring_size < FIRST_CELLS && insert_cell(channel)) continue;
  if (channel->ring_size < FIRST_CELLS) {
    destroy_sending_end(channel);
    return NULL;
  }
  memset(header, 0, sizeof *header);
  header->first_cell = xti_offset_of(channel->cell);
  xti_borrower_init(&channel->borrower, &header->consumed);
  /* An MPI message will tell the receiver of the channel, and orders nothing by itself. */
  atomic_thread_fence(memory_order_release);
  return channel;
}

struct xti_channel *xti_channel_join(struct xti_neighbour *sender, int rank, xti_offset header) {
  release_at_finalize();
  struct xti_channel *channel = malloc(sizeof *channel);
  if (!channel) return NULL;
  atomic_thread_fence(memory_order_acquire);
  xti_neighbour_update(sender);
  *channel = (struct xti_channel){.header = xti_at(sender->base, header),
                                  .base = sender->base,
                                  .neighbour = sender,
                                  .rank = rank};
  xti_lock(&lock); /* see tell_sender_of_close */
  channel->cell = xti_at(sender->base, channel->header->first_cell);
  xti_unlock(&lock);
  return channel;
}
