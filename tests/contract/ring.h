/* The exchange that most of these tests use: each rank gets the values of the rank before it. */
#ifndef TESTS_CONTRACT_RING_H
#define TESTS_CONTRACT_RING_H

#include "support/harness.h"

/* Counts of doubles: a message that fits a cell, and one that takes many chunks or one copy. */
enum { SMALL = 12, LARGE = 40000 };

struct ring {
  int count;
  bool backwards; /* the values arrive in reverse order, so no message is one run */
  Xt_xmap map;
  Xt_redist redist;
  double *src, *dst;
};

int rank_before(void);
int rank_after(void);

/* `comm` is congruent with test_comm. */
Xt_xmap ring_map(int count, bool backwards, MPI_Comm comm);
struct ring ring_new(int count, bool backwards);
void ring_free(struct ring *ring);

/* Values differ with the rank, the position and the step. */
double ring_value(int rank, int position, int step);
void ring_fill(const struct ring *ring, double *src, int step);
int ring_count_wrong(const struct ring *ring, const double *dst, int step);
#define ring_check(ring, dst, step) ck_assert_int_eq(ring_count_wrong(ring, dst, step), 0)

/* One checked exchange of new values, with any redist that has the ring's layout. */
void ring_round(const struct ring *ring, Xt_redist redist);

/* Between these, a rank runs only after the one before it has finished: a call that waits for a
 * later rank hangs. */
void begin_turn(void);
void end_turn(void);

/* Zeroed, and never NULL. */
double *new_doubles(int64_t count);
MPI_Datatype committed(MPI_Datatype datatype);

#endif
