/* Naive expectations for the tests of maps. Every rank knows the lists of all ranks. */
#ifndef TESTS_XMAP_ORACLE_H
#define TESTS_XMAP_ORACLE_H

#include "support/harness.h"

enum { MAX_RANKS = 8 };

struct list {
  Xt_int *indices;
  int count;
};

/* One value that moves. Ranks are those of test_comm. */
struct move {
  int from, src, to, dst;
};

/* In the order of the messages. A `from` of -1 marks a destination that nobody fills. */
struct moves {
  struct move *items;
  int count;
};

/* test_comm, or an intercommunicator between its ranks below `split` and the others. */
struct groups {
  MPI_Comm comm;
  int split; /* 0 for test_comm */
};

struct groups groups_new(bool inter);
void groups_free(struct groups *groups);
bool are_peers(struct groups groups, int a, int b);
int rank_as_peer(struct groups groups, int rank);

void list_add(struct list *list, Xt_int index);
void moves_add(struct moves *moves, struct move move);

/* What the contract says of these lists, one for each rank. */
struct moves expected_moves(const struct list *src, const struct list *dst, struct groups groups);

/* Asserts that the map has exactly these moves in this order, with ascending peers, however it is
 * asked. */
void assert_moves(Xt_xmap xmap, struct moves moves, struct groups groups);

/* Asserts that an error holding `text` has been caught and that nothing was made. */
void assert_refused(const void *object, const char *text);

#endif
