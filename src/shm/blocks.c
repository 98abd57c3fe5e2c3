/* The pool of blocks: a stack of free blocks for each power of two, so that the one used last, and
 * still in a cache, is used next. Receivers do not hand blocks back, which would cost each message
 * one more cache miss. Instead a sender that finds a stack empty reads the counts of its own
 * receiver and of a few others. Each loan therefore takes amortised constant time. */
#include "shm/blocks.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/lock.h"
#include "shm/allocator.h"

enum {
  MIN_BLOCK = 2 * XTI_LINE,
  NUM_SIZES = 14, /* up to 1 MiB */

  USUAL_BOUND = 40 << 20,
  /* Channels with few loans may pass the bound, so that one channel's backlog does not slow the
   * others. */
  FEW_LOANS = 16,
  MARGIN = 16 << 20,

  /* Reading a receiver's count is a cache miss, which a small message would notice. Up to both of
   * these limits, for each size, a new small block is made instead. */
  SPARE_SMALL_BLOCKS = 64,
  SPARE_SMALL_BYTES = 256 * 1024,

  BORROWERS_VISITED = 4, /* for one loan */

  /* Overflow blocks double with the backlog, so that it takes few system calls and mappings. */
  MIN_OVERFLOW = 1 << 20,
  MAX_OVERFLOW = 16 << 20
};

struct xti_shared_block {
  char *data;
  int64_t size;
  int size_class;     /* -1 for overflow memory */
  int64_t filled;     /* bytes of overflow memory that have been lent */
  uint64_t last_cell; /* that refers to it */
  STAILQ_ENTRY(xti_shared_block) entry;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, xti_shared_block) free_blocks[NUM_SIZES];
static int64_t num_blocks[NUM_SIZES]; /* free or lent */
static int64_t pool_bytes;
static int64_t bound = USUAL_BOUND;
static const struct xti_borrower *largest; /* whose exchange has raised the bound */
/* Those that may hold blocks, in the order in which they are to be visited. */
static TAILQ_HEAD(, xti_borrower) borrowers = TAILQ_HEAD_INITIALIZER(borrowers);

static int size_class_of(int64_t bytes) {
  return bytes <= MIN_BLOCK ? 0 : 64 - __builtin_clzll((uint64_t)(bytes - 1) / MIN_BLOCK);
}

static int64_t cost_of(int size_class) {
  return ((int64_t)MIN_BLOCK << size_class) + (int64_t)sizeof(struct xti_shared_block);
}

static struct xti_shared_block *new_block(int64_t size, int size_class) {
  struct xti_shared_block *block = malloc(sizeof *block);
  char *data = block ? xti_arena_alloc(size, XTI_ANY_READER) : NULL;
  if (!data) {
    free(block);
    return NULL;
  }
  *block = (struct xti_shared_block){.data = data, .size = size, .size_class = size_class};
  if (size_class >= 0) {
    num_blocks[size_class]++;
    pool_bytes += cost_of(size_class);
  }
  return block;
}

static void delete_block(struct xti_shared_block *block) {
  if (block->size_class >= 0) {
    num_blocks[block->size_class]--;
    pool_bytes -= cost_of(block->size_class);
  }
  xti_arena_free(block->data, block->size);
  free(block);
}

static struct xti_shared_block *pop_free(int size_class) {
  struct xti_shared_block *block = STAILQ_FIRST(&free_blocks[size_class]);
  if (block) STAILQ_REMOVE_HEAD(&free_blocks[size_class], entry);
  return block;
}

/* Deletes free blocks until the pool takes at most `bytes`, and says whether it does. */
static bool shrink_to(int64_t bytes) {
  for (int size_class = 0; size_class < NUM_SIZES; size_class++)
    while (pool_bytes > bytes && !STAILQ_EMPTY(&free_blocks[size_class]))
      delete_block(pop_free(size_class));
  return pool_bytes <= bytes;
}

/* Taking blocks back. */

static void take_back(struct xti_borrower *borrower, struct xti_shared_block *block) {
  if (block->size_class >= 0) {
    STAILQ_INSERT_HEAD(&free_blocks[block->size_class], block, entry);
    return;
  }
  borrower->overflow_bytes -= block->size;
  delete_block(block);
}

static void take_back_consumed(struct xti_borrower *borrower, uint64_t consumed) {
  struct xti_shared_block *block;
  while ((block = STAILQ_FIRST(&borrower->loans)) && block->last_cell <= consumed) {
    STAILQ_REMOVE_HEAD(&borrower->loans, entry);
    borrower->num_loans--;
    take_back(borrower, block);
  }
  if (borrower->overflow && borrower->overflow->last_cell <= consumed) {
    take_back(borrower, borrower->overflow);
    borrower->overflow = NULL;
  }
}

static void cancel_reservation(struct xti_borrower *borrower) {
  if (borrower->reserved) take_back(borrower, borrower->reserved);
  borrower->reserved = NULL;
}

static uint64_t read_count(const struct xti_borrower *borrower) {
  return atomic_load_explicit(borrower->consumed, memory_order_acquire);
}

/* Takes back all that it can, and moves the borrower to the end of the list, or off it. */
static void visit(struct xti_borrower *borrower, uint64_t consumed) {
  take_back_consumed(borrower, consumed);
  cancel_reservation(borrower);
  TAILQ_REMOVE(&borrowers, borrower, entry);
  borrower->is_listed = borrower->num_loans > 0 || borrower->overflow;
  if (borrower->is_listed) TAILQ_INSERT_TAIL(&borrowers, borrower, entry);
}

/* Lending. */

static bool may_add_spare(int size_class) {
  const int64_t size = (int64_t)MIN_BLOCK << size_class;
  return size <= XTI_SMALL_BLOCK && num_blocks[size_class] < SPARE_SMALL_BLOCKS &&
         num_blocks[size_class] * size < SPARE_SMALL_BYTES;
}

__attribute__((noinline)) static struct xti_shared_block *
reclaim_or_add(struct xti_borrower *borrower, int size_class) {
  if (!may_add_spare(size_class)) {
    take_back_consumed(borrower, read_count(borrower));
    struct xti_shared_block *block = pop_free(size_class);
    for (int i = 0; !block && i < BORROWERS_VISITED && !TAILQ_EMPTY(&borrowers); i++) {
      struct xti_borrower *other = TAILQ_FIRST(&borrowers);
      visit(other, read_count(other));
      block = pop_free(size_class);
    }
    if (block) return block;
  }
  const int64_t margin = borrower->num_loans < FEW_LOANS ? MARGIN : 0;
  if (!shrink_to(bound + margin - cost_of(size_class))) return NULL;
  return new_block((int64_t)MIN_BLOCK << size_class, size_class);
}

/* A block of the pool, or NULL at its bound. */
static struct xti_shared_block *find_block(struct xti_borrower *borrower, int size_class) {
  struct xti_shared_block *block = pop_free(size_class);
  return block ? block : reclaim_or_add(borrower, size_class);
}

/* Loans follow one another without gaps, so the receiver can free every page behind it. */
static struct xti_loan lend_overflow(struct xti_borrower *borrower, int64_t bytes) {
  struct xti_shared_block *block = borrower->overflow;
  borrower->overflow = NULL; /* nobody may take it back while it is written */
  if (!block) {
    block = new_block(xti_max(MIN_OVERFLOW, xti_min(borrower->overflow_bytes, MAX_OVERFLOW)), -1);
    if (!block) return (struct xti_loan){0};
    borrower->overflow_bytes += block->size;
  }
  const int64_t start = block->filled;
  block->filled = xti_min(block->size, start + xti_ceil_div(bytes, XTI_LINE) * XTI_LINE);
  return (struct xti_loan){block->data + start, block->filled - start, true, block};
}

struct xti_loan xti_blocks_borrow(struct xti_borrower *borrower, int64_t bytes,
                                  int64_t exchange_bytes) {
  const int size_class = size_class_of(bytes);
  const int64_t needed = exchange_bytes + exchange_bytes / 4; /* blocks are not quite filled */
  xti_lock(&lock);
  if (needed > bound) {
    bound = needed;
    largest = borrower;
  }
  if (borrower->reserved && borrower->reserved->size_class != size_class)
    cancel_reservation(borrower);
  struct xti_shared_block *block =
      borrower->reserved ? borrower->reserved : find_block(borrower, size_class);
  borrower->reserved = NULL;
  const struct xti_loan loan =
      block ? (struct xti_loan){block->data, bytes, false, block} : lend_overflow(borrower, bytes);
  xti_unlock(&lock);
  return loan;
}

void xti_blocks_record(struct xti_borrower *borrower, const struct xti_loan *loan, uint64_t cell,
                       uint64_t consumed) {
  struct xti_shared_block *block = loan->block;
  block->last_cell = cell;
  xti_lock(&lock);
  if (loan->is_overflow && block->filled < block->size) {
    borrower->overflow = block;
  } else {
    STAILQ_INSERT_TAIL(&borrower->loans, block, entry);
    borrower->num_loans++;
  }
  const int size_class = block->size_class;
  take_back_consumed(borrower, consumed);

  /* The next message is probably like this one. Taking its block's cache lines from the last
   * reader now, while this rank would only wait, spares that message the delay. */
  if (!loan->is_overflow && loan->size <= XTI_SMALL_BLOCK) {
    borrower->reserved = find_block(borrower, size_class);
    if (borrower->reserved) xti_prefetch_to_write(borrower->reserved->data, loan->size);
  }
  if (!borrower->is_listed) TAILQ_INSERT_TAIL(&borrowers, borrower, entry);
  borrower->is_listed = true;
  xti_unlock(&lock);
}

void xti_borrower_init(struct xti_borrower *borrower, const _Atomic uint64_t *consumed) {
  *borrower = (struct xti_borrower){.consumed = consumed};
  STAILQ_INIT(&borrower->loans);
}

void xti_borrower_finish(struct xti_borrower *borrower) {
  xti_lock(&lock);
  if (borrower->is_listed) visit(borrower, read_count(borrower));
  if (borrower == largest) {
    largest = NULL;
    bound = USUAL_BOUND;
    shrink_to(bound);
  }
  xti_unlock(&lock);
}

void xti_borrower_clear(struct xti_borrower *borrower) {
  xti_lock(&lock);
  if (borrower->is_listed) visit(borrower, UINT64_MAX);
  xti_unlock(&lock);
}

void xti_blocks_drain(void) {
  xti_lock(&lock);
  struct xti_borrower *borrower;
  int64_t count = 0;
  TAILQ_FOREACH(borrower, &borrowers, entry) count++;
  for (; count > 0; count--) {
    borrower = TAILQ_FIRST(&borrowers);
    visit(borrower, read_count(borrower));
  }
  shrink_to(0);
  xti_unlock(&lock);
}
