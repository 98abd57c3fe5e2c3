/* The memory of a channel: making it, growing it, and getting it back. */
#include "shm/channel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

enum {
  FIRST_CELLS = 8, /* so few messages have to look whether the receiver has made room */
  MIN_CELL = 2 * XTI_LINE,
  MAX_CELL = 8192,
  SWEEP = 32 /* retired channels looked at for each new one, which keeps both linear */
};

/* Closed by the sender, and waiting for the receiver to close. */
static struct xti_channel *retired, **retired_end = &retired;
static int64_t num_retired;
static pthread_mutex_t retired_lock = PTHREAD_MUTEX_INITIALIZER;

static struct xti_cell *cell_at(const struct xti_channel *channel, xti_place place) {
  return xti_at(channel->base, place);
}

/* A new cell bears a number that has passed, so that the receiver cannot take it for the next. */
static bool insert_cell(struct xti_channel *channel) {
  struct xti_cell *cell = xti_arena_alloc(channel->cell_size), *before = channel->cell;
  if (!cell) return false;
  atomic_store_explicit(&cell->number, (uint32_t)channel->cells, memory_order_relaxed);
  cell->block = 0;
  cell->next = before ? before->next : xti_place_of(cell);
  if (before)
    before->next = xti_place_of(cell);
  else
    channel->cell = channel->oldest = cell;
  channel->num_cells++;
  return true;
}

static void free_spare_blocks(struct xti_channel *channel) {
  while (channel->num_spare_blocks > 0)
    xti_arena_free(xti_at(channel->base, channel->spare_blocks[--channel->num_spare_blocks]),
                   channel->block_size);
}

static void destroy(struct xti_channel *channel) {
  for (struct xti_cell *next; channel->num_cells-- > 0; channel->cell = next) {
    next = cell_at(channel, channel->cell->next);
    if (channel->cell->block)
      xti_arena_free(xti_at(channel->base, channel->cell->block), channel->block_size);
    xti_arena_free(channel->cell, channel->cell_size);
  }
  free_spare_blocks(channel);
  if (channel->is_sender && channel->control)
    xti_arena_free(channel->control, sizeof *channel->control);
  free(channel->spare_blocks);
  free(channel);
}

static void retire(struct xti_channel *channel) {
  channel->next_retired = NULL;
  *retired_end = channel, retired_end = &channel->next_retired;
  num_retired++;
}

static void sweep(void) {
  pthread_mutex_lock(&retired_lock);
  for (int64_t turns = xti_min(num_retired, SWEEP); turns > 0; turns--) {
    struct xti_channel *channel = retired;
    if (!(retired = channel->next_retired)) retired_end = &retired;
    num_retired--;
    if (atomic_load_explicit(&channel->control->closed, memory_order_acquire))
      destroy(channel);
    else
      retire(channel);
  }
  pthread_mutex_unlock(&retired_lock);
}

struct xti_channel *xti_channel_create(int64_t usual_size, int64_t block_size) {
  sweep();
  struct xti_channel *channel = malloc(sizeof *channel);
  if (!channel) return NULL;
  *channel = (struct xti_channel){.control = xti_arena_alloc(sizeof *channel->control),
                                  .base = xti_arena_base,
                                  .cell_size = MIN_CELL,
                                  .block_size = block_size,
                                  .is_sender = true};
  /* A small message shares its first cache line with the number that announces it. */
  int64_t wanted = usual_size + (int64_t)sizeof(struct xti_cell);
  while (wanted <= MAX_CELL && channel->cell_size < wanted) channel->cell_size *= 2;
  while (channel->control && channel->num_cells < FIRST_CELLS && insert_cell(channel)) continue;
  if (channel->num_cells < FIRST_CELLS) {
    destroy(channel);
    return NULL;
  }
  memset(channel->control, 0, sizeof *channel->control);
  channel->control->first_cell = xti_place_of(channel->cell);
  /* An MPI message will tell the receiver of the channel, and orders nothing by itself. */
  atomic_thread_fence(memory_order_release);
  return channel;
}

struct xti_channel *xti_channel_join(struct xti_neighbour *sender, xti_place control) {
  struct xti_channel *channel = malloc(sizeof *channel);
  if (!channel) return NULL;
  atomic_thread_fence(memory_order_acquire);
  *channel = (struct xti_channel){
      .control = xti_at(sender->base, control), .base = sender->base, .neighbour = sender};
  channel->cell = cell_at(channel, channel->control->first_cell);
  return channel;
}

void xti_channel_close(struct xti_channel *channel, bool was_joined) {
  if (!channel) return;
  xti_message_clear(&channel->peer_message);
  free(channel->peer_bases);
  if (channel->own_addresses)
    xti_arena_free(channel->own_addresses, channel->own_capacity * (int64_t)sizeof(uint64_t));
  if (channel->is_sender && was_joined) {
    xti_channel_refresh(channel);
    free_spare_blocks(channel);
    pthread_mutex_lock(&retired_lock);
    retire(channel);
    pthread_mutex_unlock(&retired_lock);
    return;
  }
  if (was_joined) atomic_store_explicit(&channel->control->closed, true, memory_order_release);
  destroy(channel);
}

void xti_channel_refresh(struct xti_channel *channel) {
  channel->seen_started = atomic_load_explicit(&channel->control->started, memory_order_acquire);
  uint64_t consumed = atomic_load_explicit(&channel->control->consumed, memory_order_acquire);
  for (; channel->seen_consumed < consumed; channel->seen_consumed++) {
    struct xti_cell *cell = channel->oldest;
    if (cell->block)
      channel->spare_blocks[channel->num_spare_blocks++] = cell->block, cell->block = 0;
    channel->oldest = cell_at(channel, cell->next);
  }
}

bool xti_channel_grow(struct xti_channel *channel) {
  xti_channel_refresh(channel);
  return channel->cells - channel->seen_consumed + 2 <= (uint64_t)channel->num_cells ||
         insert_cell(channel);
}

xti_place xti_channel_take_block(struct xti_channel *channel) {
  if (channel->num_spare_blocks == 0) xti_channel_refresh(channel);
  if (channel->num_spare_blocks > 0) return channel->spare_blocks[--channel->num_spare_blocks];
  if (channel->num_blocks == channel->spare_capacity) {
    int64_t capacity = 2 * channel->spare_capacity + 16;
    xti_place *spares = realloc(channel->spare_blocks, (size_t)capacity * sizeof *spares);
    if (!spares) return 0;
    channel->spare_blocks = spares, channel->spare_capacity = capacity;
  }
  void *block = xti_arena_alloc(channel->block_size);
  if (!block) return 0;
  channel->num_blocks++;
  return xti_place_of(block);
}
