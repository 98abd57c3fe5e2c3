/* Ping-pong blocks change hands between two ranks. No block is filled while it still holds a
 * message, none is lost with a message that nobody reads, and all are freed in the end. RANKS: 2 */
#include <stdlib.h>

#include "contract/ring.h"
#include "redist/redist.h"
#include "shm/neighbour.h"
#include "shm/transfer.h"
#include "usage.h"

enum { SHORT = 100 }; /* doubles, which do not fit a cell */

static const struct xti_pingpongs *blocks_of(Xt_redist redist) {
  const struct xti_channel *channel = redist->links[XTI_OUT]->state;
  return &channel->neighbour->pingpongs;
}

static int count_held(Xt_redist redist) {
  int held = blocks_of(redist)->num_held;
  MPI_Allreduce(MPI_IN_PLACE, &held, 1, MPI_INT, MPI_SUM, test_comm);
  return held;
}

static bool is_shared(Xt_redist redist) {
  struct Xt_msg_info message;
  xt_redist_get_send_msg(redist, 0, &message);
  return message.transport == XT_TRANSPORT_SHARED;
}

/* Each rank puts and gets at its own pace, on redists of three sizes. */
START_TEST(messages_survive_any_order_of_puts_and_gets) {
  enum { RINGS = 3, ROUNDS = 150 };
  struct ring rings[RINGS] = {ring_new(SHORT, true), ring_new(3000, true), ring_new(LARGE, true)};
  int put[RINGS] = {0};
  int got[RINGS] = {0};
  for (int round = 0; round < ROUNDS; round++) {
    const int which = test_random(RINGS);
    const struct ring *ring = &rings[which];
    for (int n = test_random(4); n > 0; n--) {
      ring_fill(ring, ring->src, put[which]++);
      xt_redist_put(ring->redist, 1, (const void *[]){ring->src}, NULL);
    }
    int peer_put[RINGS];
    MPI_Sendrecv(put, RINGS, MPI_INT, !test_rank, 0, peer_put, RINGS, MPI_INT, !test_rank, 0,
                 test_comm, MPI_STATUS_IGNORE);
    for (int r = 0; r < RINGS; r++)
      while (got[r] < peer_put[r] && (round == ROUNDS - 1 || test_random(3) == test_rank)) {
        xt_redist_get(rings[r].redist, 1, (void *[]){rings[r].dst}, NULL);
        ring_check(&rings[r], rings[r].dst, got[r]++);
      }
  }
  if (is_shared(rings[0].redist))
    ck_assert_int_eq(count_held(rings[0].redist), 2 * XTI_PINGPONGS_MADE);
  for (int r = 0; r < RINGS; r++) ring_free(&rings[r]);
}
END_TEST

START_TEST(unread_messages_give_their_blocks_back) {
  struct ring ring = ring_new(SHORT, false);
  const bool shared = is_shared(ring.redist);
  test_catch_errors();
  for (int step = 0; shared && step < 3 * XTI_PINGPONGS_MADE; step++)
    xt_redist_put(ring.redist, 1, (const void *[]){ring.src}, NULL);
  if (shared) ck_assert_int_eq(count_held(ring.redist), 0);
  ring_free(&ring);
  MPI_Barrier(test_comm);

  ring = ring_new(SHORT, false);
  if (shared) ck_assert_int_eq(count_held(ring.redist), 2 * XTI_PINGPONGS_MADE);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
  xt_finalize(); /* which may report the puts that nobody received */
  test_take_errors();
  xt_initialize(test_comm);
}
END_TEST

START_TEST(finalising_frees_the_blocks_of_both) {
  struct ring ring = ring_new(LARGE, true);
  for (int step = 0; step < 3; step++) ring_round(&ring, ring.redist);
  const struct xti_pingpongs *blocks = is_shared(ring.redist) ? blocks_of(ring.redist) : NULL;
  if (blocks) ck_assert_int_gt(blocks->num_made, 0);
  ring_free(&ring);
  start_afresh();
  xti_channels_release_memory(); /* the rank that was first now sees the other's flags */
  if (blocks) ck_assert_int_eq(blocks->num_made + blocks->num_held, 0);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(messages_survive_any_order_of_puts_and_gets,
                                            unread_messages_give_their_blocks_back,
                                            finalising_frees_the_blocks_of_both)});
}
