#include "ring.h"

#include <stdlib.h>

enum { TURN_TAG = 99 };

int rank_before(void) { return (test_rank + test_size - 1) % test_size; }
int rank_after(void) { return (test_rank + 1) % test_size; }

Xt_xmap ring_map(int count, bool backwards, MPI_Comm comm) {
  Xt_int first = (Xt_int)rank_before() * count;
  struct Xt_stripe held = {(Xt_int)test_rank * count, 1, count};
  struct Xt_stripe wanted = {backwards ? first + count - 1 : first, backwards ? -1 : 1, count};
  Xt_idxlist src = xt_idxstripes_new(&held, 1), dst = xt_idxstripes_new(&wanted, 1);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, comm);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return map;
}

struct ring ring_new(int count, bool backwards) {
  Xt_xmap map = ring_map(count, backwards, test_comm);
  return (struct ring){.count = count,
                       .backwards = backwards,
                       .map = map,
                       .redist = xt_redist_p2p_new(map, MPI_DOUBLE),
                       .src = new_doubles(count),
                       .dst = new_doubles(count)};
}

void ring_free(struct ring *ring) {
  xt_redist_delete(ring->redist);
  xt_xmap_delete(ring->map);
  free(ring->src);
  free(ring->dst);
}

double ring_value(int rank, int position, int step) {
  return ((step + 1) * 256. + rank) * 1048576 + position;
}

void ring_fill(const struct ring *ring, double *src, int step) {
  for (int i = 0; i < ring->count; i++) src[i] = ring_value(test_rank, i, step);
}

int ring_count_wrong(const struct ring *ring, const double *dst, int step) {
  int wrong = 0, sender = rank_before();
  for (int i = 0; i < ring->count; i++)
    wrong += dst[i] != ring_value(sender, ring->backwards ? ring->count - 1 - i : i, step);
  return wrong;
}

void ring_round(const struct ring *ring, Xt_redist redist) {
  int step = 1000 + test_random(1000000);
  ring_fill(ring, ring->src, step);
  ck_assert_int_eq(xt_redist_s_exchange1(redist, ring->src, ring->dst), 0);
  ring_check(ring, ring->dst, step);
}

void begin_turn(void) {
  if (test_rank > 0)
    MPI_Recv(NULL, 0, MPI_INT, test_rank - 1, TURN_TAG, test_comm, MPI_STATUS_IGNORE);
}

void end_turn(void) {
  if (test_rank + 1 < test_size) MPI_Send(NULL, 0, MPI_INT, test_rank + 1, TURN_TAG, test_comm);
}

double *new_doubles(int64_t count) {
  double *values = calloc((size_t)count + 1, sizeof *values);
  if (!values) abort();
  return values;
}

MPI_Datatype committed(MPI_Datatype datatype) {
  MPI_Type_commit(&datatype);
  return datatype;
}
