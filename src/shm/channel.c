/* The memory of a channel: making it, growing and shrinking its ring, and getting it back. An idle
 * channel takes 512 bytes of the sender's arena, and a busy one 768, whatever its messages' size.
 */
#include "shm/channel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "shm/allocator.h"

enum {
  FIRST_CELLS = 4,
  /* A full ring makes the sender read the receiver's count, which is a cache miss. So a channel
   * that has carried BUSY cells gets a longer ring. */
  BUSY = 32,
  USUAL_CELLS = 8,
  SWEEP = 32 /* retired channels looked at for each new one, which keeps the cost linear */
};

_Static_assert(sizeof(struct xti_cell) == XTI_LINE, "a cell is one cache line");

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
  if (channel->num_cells++ == 0)
    channel->cell = cell;
  else
    cell->next = channel->cell->next;
  channel->cell->next = xti_offset_of(cell);
  return true;
}

static void remove_cell(struct xti_channel *channel) {
  struct xti_cell *cell = xti_at(channel->base, channel->cell->next);
  channel->cell->next = cell->next;
  channel->num_cells--;
  xti_arena_free(cell, sizeof *cell);
}

void xti_channel_refresh(struct xti_channel *channel) {
  channel->seen_started = atomic_load_explicit(&channel->control->started, memory_order_acquire);
  channel->seen_consumed = atomic_load_explicit(&channel->control->consumed, memory_order_acquire);
  const int64_t unread = (int64_t)(channel->cells - channel->seen_consumed);
  while (channel->num_cells > USUAL_CELLS + 2 * unread) remove_cell(channel);
}

bool xti_channel_grow(struct xti_channel *channel) {
  if (channel->cells >= BUSY && channel->num_cells < USUAL_CELLS && insert_cell(channel))
    return true;
  xti_channel_refresh(channel);
  return channel->cells - channel->seen_consumed + 2 <= (uint64_t)channel->num_cells ||
         insert_cell(channel);
}

/* The end of a channel. */

static void destroy_sending_end(struct xti_channel *channel) {
  xti_borrower_clear(&channel->borrower);
  while (channel->num_cells > 0) remove_cell(channel);
  if (channel->control) xti_arena_free(channel->control, sizeof *channel->control);
  free(channel);
}

static void sweep_retired(int64_t limit) {
  pthread_mutex_lock(&lock);
  for (int64_t turns = xti_min(num_retired, limit); turns > 0; turns--) {
    struct xti_channel *channel = STAILQ_FIRST(&retired);
    STAILQ_REMOVE_HEAD(&retired, retired);
    if (atomic_load_explicit(&channel->control->closed, memory_order_acquire)) {
      destroy_sending_end(channel);
      num_retired--;
    } else {
      STAILQ_INSERT_TAIL(&retired, channel, retired);
    }
  }
  pthread_mutex_unlock(&lock);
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
  pthread_mutex_lock(&lock);
  STAILQ_INSERT_TAIL(&retired, channel, retired);
  num_retired++;
  pthread_mutex_unlock(&lock);
}

/* The sender may reuse the memory for a channel that another thread of this process joins. The lock
 * orders the two threads in a way that a thread sanitizer can see. */
static void tell_sender_of_close(struct xti_channel *channel) {
  xti_neighbour_update(channel->neighbour);
  pthread_mutex_lock(&lock);
  atomic_store_explicit(&channel->control->closed, true, memory_order_release);
  pthread_mutex_unlock(&lock);
}

void xti_channel_close(struct xti_channel *channel, bool was_joined) {
  if (!channel || xti_arena_is_inherited) return;
  xti_message_clear(&channel->peer_message);
  free(channel->peer_bases);
  if (channel->own_addresses)
    xti_arena_free(channel->own_addresses, channel->own_capacity * (int64_t)sizeof(uint64_t));
  if (!channel->is_sender) {
    if (was_joined) tell_sender_of_close(channel);
    free(channel);
  } else if (was_joined) {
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
  struct xti_control *control = xti_arena_alloc(sizeof *control, rank);
  *channel = (struct xti_channel){
      .control = control, .base = xti_arena_base, .rank = rank, .is_sender = true};
  while (control && channel->num_cells < FIRST_CELLS && insert_cell(channel)) continue;
  if (channel->num_cells < FIRST_CELLS) {
    destroy_sending_end(channel);
    return NULL;
  }
  memset(control, 0, sizeof *control);
  control->first_cell = xti_offset_of(channel->cell);
  xti_borrower_init(&channel->borrower, &control->consumed);
  /* An MPI message will tell the receiver of the channel, and orders nothing by itself. */
  atomic_thread_fence(memory_order_release);
  return channel;
}

struct xti_channel *xti_channel_join(struct xti_neighbour *sender, int rank, xti_offset control) {
  release_at_finalize();
  struct xti_channel *channel = malloc(sizeof *channel);
  if (!channel) return NULL;
  atomic_thread_fence(memory_order_acquire);
  xti_neighbour_update(sender);
  *channel = (struct xti_channel){.control = xti_at(sender->base, control),
                                  .base = sender->base,
                                  .neighbour = sender,
                                  .rank = rank};
  pthread_mutex_lock(&lock); /* see tell_sender_of_close */
  channel->cell = xti_at(sender->base, channel->control->first_cell);
  pthread_mutex_unlock(&lock);
  return channel;
}
