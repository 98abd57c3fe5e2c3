/* What each redist has done, kept for the run report that CROSSTIDE_REPORT asks for. Without that
 * variable a redist's `usage` is NULL, and testing it is all that the report costs an exchange. */
#ifndef XTI_REDIST_USAGE_H
#define XTI_REDIST_USAGE_H

#include "redist/redist.h"

enum { XTI_MAX_AWAITED = 8 };

/* Records with equal keys share a row, on one rank and across ranks. */
struct xti_usage_key {
  char name[XTI_NAME_SIZE]; /* the user's, or else the redist's kind */
  bool is_named;
  uint64_t id; /* tells unnamed redists apart; 0 for those that come too late for a row each */
  struct xti_rank_span span; /* of its communicator */
};

struct xti_awaited {
  int world_rank;
  double seconds;
};

/* Plain data, so that it can be sent. */
struct xti_usage {
  struct xti_usage_key key;
  int64_t number;        /* as in errors; see comm/label.h */
  int64_t heap;          /* bytes that its constructor left allocated */
  int64_t num_fallbacks; /* links that use MPI although both ends could share memory */
  double setup_seconds;

  /* From here on, all is counted afresh after each report. */
  int64_t calls, bytes;
  unsigned transports; /* a bit for each value of Xt_transport */
  double seconds, waiting;
  struct xti_awaited awaited[XTI_MAX_AWAITED]; /* the ranks that it waited for longest, in order */
};

/* The clock and the heap at the start of a constructor. Zeros if no report is wanted. */
struct xti_setup_start xti_usage_setup_start(void);

/* Gives a new redist's endpoint its kind and number, and makes its record. That is NULL if no
 * report is wanted, or after a failure. */
struct xti_usage *xti_usage_new(const struct Xt_redist_ *redist,
                                const struct xti_redist_origin *origin);
void xti_usage_end_setup(struct xti_usage *usage, struct xti_setup_start start);

/* Says what a redist is, such as "halo", for constructors that go through another one. The others
 * set xti_builder's `kind`. The string must be static. It accepts NULL for the redist. */
void xti_usage_set_kind(Xt_redist redist, const char *kind);

void xti_usage_set_name(struct xti_usage *usage, const char name[XTI_NAME_SIZE]);

/* Counts a wait, and puts it down to the peer that ended it. */
void xti_usage_add_wait(struct xti_usage *usage, const struct xti_connection *connection,
                        double seconds);

/* For when its redist is gone. It accepts NULL. */
void xti_usage_close(struct xti_usage *usage);

int xti_usage_compare(const struct xti_usage *a, const struct xti_usage *b);
void xti_usage_add(struct xti_usage *sum, const struct xti_usage *usage);

/* Gives the records that have any calls, which the caller frees, and the time in all redists'
 * constructors. Then it starts counting afresh. */
struct xti_usage *xti_usage_collect(int *count, double *setup_seconds);

#endif
