/* The blocks that carry packed data from this process to its neighbours. They belong to the
 * process: a channel borrows one for a cell, and the pool takes it back once the receiver's count
 * of consumed cells has passed that cell.
 *
 * The pool is bounded. A sender that runs further ahead gets overflow memory instead, whose pages
 * the receiver frees as it reads them. So a backlog is given back even if the sender never calls
 * the library again. */
#ifndef XTI_SHM_BLOCKS_H
#define XTI_SHM_BLOCKS_H

#include <sys/queue.h>

#include "shm/mapping.h"

enum { XTI_SMALL_BLOCK = 8 * 1024 };

/* A channel's account with the pool. Any thread's call may take blocks back from it. */
struct xti_borrower {
  const _Atomic uint64_t *consumed;      /* the receiver's count */
  STAILQ_HEAD(, xti_shared_block) loans; /* by ascending cell */
  int64_t num_loans;
  struct xti_shared_block *reserved; /* for its next small message */
  struct xti_shared_block *overflow; /* partly filled */
  int64_t overflow_bytes;            /* in all the overflow blocks that it holds */
  TAILQ_ENTRY(xti_borrower) entry;
  bool is_listed;
};

/* Room for the data of one cell. */
struct xti_loan {
  char *data; /* NULL if the arena is full */
  int64_t size;
  bool is_overflow;
  struct xti_shared_block *block;
};

void xti_borrower_init(struct xti_borrower *borrower, const _Atomic uint64_t *consumed);

/* It will borrow no more. */
void xti_borrower_finish(struct xti_borrower *borrower);

/* Takes all its blocks back. The receiver must have finished for good. */
void xti_borrower_clear(struct xti_borrower *borrower);

/* Room for `bytes`, at most 1 MiB. Overflow memory may give less, but at least a cache line.
 * The bound rises to hold `exchange_bytes`, the whole of one exchange, until the borrower finishes.
 */
struct xti_loan xti_blocks_borrow(struct xti_borrower *borrower, int64_t bytes,
                                  int64_t exchange_bytes);

/* Must follow each loan, once its data has been published in the cell with the number `cell`.
 * `consumed` is what the caller last saw of the receiver's count. */
void xti_blocks_record(struct xti_borrower *borrower, const struct xti_loan *loan, uint64_t cell,
                       uint64_t consumed);

/* Frees every block that no receiver has yet to read. */
void xti_blocks_drain(void);

#endif
