/* Every call of the context against a serial oracle, for each kind of element. RANKS: 8 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "kinds.h"
#include "op/floats.h"

static Xt_context context;

/* Three arrays for a call: its input, its output and what the oracle expects there. */
struct trial {
  const struct kind *kind;
  int count;
  unsigned char *data, *got, *wanted;
  int room;
};

static void check(struct trial *t) {
  assert_same(t->kind, t->got, t->wanted, t->room);
  memset(t->got - MARGIN, HOLE, (size_t)t->room * t->kind->extent + MARGIN);
  memset(t->wanted - MARGIN, HOLE, (size_t)t->room * t->kind->extent + MARGIN);
}

static void run_trial(void (*run)(struct trial *), const struct kind *kind, int count) {
  int room = (count + 2) * test_size;
  struct trial t = {
      kind, count, array_new(kind, room), array_new(kind, room), array_new(kind, room), room};
  fill_bytes(kind, t.data, count, test_rank);
  run(&t);
  array_delete(t.data);
  array_delete(t.got);
  array_delete(t.wanted);
}

/* One long array of doubles takes the algorithms for long data. */
static void for_all_kinds(void (*run)(struct trial *), int long_count) {
  context = xt_context_new(test_comm);
  const struct kind *kinds = kinds_new();
  for (const struct kind *kind = kinds; kind->extent; kind++)
    for (int count = 0; count <= 37; count += 37) run_trial(run, kind, count);
  for (const struct kind *kind = kinds; kind->extent; kind++)
    if (kind->derived) run_trial(run, kind, 300); /* too long to share its header's message */
  run_trial(run, kinds, long_count);
  xt_context_set_strict(context, 1);
  run_trial(run, kinds, 1);
  xt_context_barrier(context);
  kinds_delete();
  xt_context_finish(context);
}

static void try_messages(struct trial *t) {
  const int next = (test_rank + 1) % test_size, previous = (test_rank + test_size - 1) % test_size;
  struct Xt_envelope envelope;
  if (test_rank == 0) xt_context_send(context, t->data, t->count, t->kind->datatype, next, 7);
  xt_context_recv(context, t->got, t->count + 1, t->kind->datatype, previous, XT_ANY_TAG,
                  &envelope);
  if (test_rank > 0) xt_context_send(context, t->data, t->count, t->kind->datatype, next, 7);
  ck_assert(envelope.source == previous && envelope.tag == 7);
  ck_assert_int_eq(envelope.count, t->kind->used ? t->count : 0);
  fill_bytes(t->kind, t->wanted, t->count, previous);
  check(t);
}

static int mark_stage(void *data, int count, MPI_Datatype datatype, int stage, void *user_data) {
  const struct kind *kind = user_data;
  unsigned char *mark = array_new(kind, count);
  fill_bytes(kind, mark, count, 100 + stage);
  apply_serially(ORDERED, kind, mark, data, count);
  array_delete(mark);
  return datatype != kind->datatype;
}

static void try_broadcasts(struct trial *t) {
  for (int root = t->count > 1000 ? test_size - 1 : 0; root < test_size; root++) {
    if (test_rank == root) fill_bytes(t->kind, t->got, t->count, root);
    xt_context_broadcast(context, t->got, t->count, t->kind->datatype, root);
    fill_bytes(t->kind, t->wanted, t->count, root);
    check(t);

    if (test_rank == root) fill_bytes(t->kind, t->got, t->count, root);
    xt_context_broadcast_tree(context, t->got, t->count, t->kind->datatype, root, mark_stage,
                              (void *)t->kind);
    fill_bytes(t->kind, t->wanted, t->count, root);
    for (int stage = 0; 1 << stage <= (test_rank - root + test_size) % test_size + 1; stage++)
      mark_stage(t->wanted, t->count, t->kind->datatype, stage, (void *)t->kind);
    check(t);
  }
}

static void try_collects(struct trial *t) {
  const struct kind *kind = t->kind;
  xt_context_collect(context, t->data, t->count, kind->datatype, test_rank ? NULL : t->got);
  for (int rank = 0; rank < test_size && test_rank == 0; rank++)
    fill_bytes(kind, element(kind, t->wanted, rank * t->count), t->count, rank);
  check(t);

  for (int root = 0; root < test_size; root++) {
    xt_context_collect_to(context, t->data, t->count, kind->datatype,
                          test_rank == root ? t->got : NULL, root);
    for (int rank = 0; rank < test_size && test_rank == root; rank++)
      fill_bytes(kind, element(kind, t->wanted, rank * t->count), t->count, rank);
    check(t);
  }

  if (kind->first == 0 && kind->used) {
    void *all = NULL;
    int counts[8], total = 0;
    xt_context_collect_varying(context, t->data, t->count * (test_rank % 3) / 2, kind->datatype,
                               &all, counts);
    for (int rank = 0; rank < test_size && test_rank == 0; total += counts[rank++]) {
      ck_assert_int_eq(counts[rank], t->count * (rank % 3) / 2);
      fill_bytes(kind, element(kind, t->wanted, total), counts[rank], rank);
    }
    copy_elements(kind, t->got, all, total);
    free(all);
    check(t);
  }

  fill_bytes(kind, t->data, 1, test_rank);
  xt_context_collect_all(context, t->data, kind->datatype, t->got);
  for (int rank = 0; rank < test_size; rank++)
    fill_bytes(kind, element(kind, t->wanted, rank), 1, rank);
  check(t);
}

static void try_reductions(struct trial *t) {
  const struct kind *kind = t->kind;
  for (int which = 0; which < (t->count > 1000 && !kind->derived ? ORDERED : NUM_OPERATORS);
       which++) {
    if (!operator_suits(which, kind)) continue;
    fill_for(which, kind, t->wanted, t->count, 0);
    for (int rank = 1; rank < test_size; rank++) {
      fill_for(which, kind, t->data, t->count, rank);
      apply_serially(which, kind, t->data, t->wanted, t->count);
    }
    Xt_op op = operator_new(which, kind);
    fill_for(which, kind, t->data, t->count, test_rank);
    xt_context_reduce(context, t->data, t->got, t->count, kind->datatype, op);
    xt_context_reduce(context, t->data, t->data, t->count, kind->datatype, op);
    xt_op_delete(op);
    assert_same(kind, t->data, t->wanted, t->count);
    check(t);
  }
}

static void try_shifts(struct trial *t) {
  static const int distances[] = {0, 1, -1, 3, -11, INT32_MAX, INT32_MIN};
  for (int i = 0; i < 7; i++) {
    if (i % 2) fill_bytes(t->kind, t->got, t->count, test_rank);
    xt_context_shift(context, i % 2 ? t->got : t->data, t->got, t->count, t->kind->datatype,
                     distances[i]);
    int source = (int)((test_rank - (int64_t)distances[i]) % test_size + test_size) % test_size;
    fill_bytes(t->kind, t->wanted, t->count, source);
    check(t);
  }
}

static int tile_length(int count, int from, int to) { return count * ((2 * from + to) % 3) / 2; }

static void try_transposes(struct trial *t) {
  const struct kind *kind = t->kind;
  for (int rank = 0; rank < test_size; rank++) {
    fill_bytes(kind, element(kind, t->got, rank * t->count), t->count, 8 * test_rank + rank);
    fill_bytes(kind, element(kind, t->wanted, rank * t->count), t->count, 8 * rank + test_rank);
  }
  xt_context_transpose(context, t->got, t->count, kind->datatype);
  check(t);

  int counts[8], offsets[8] = {0}, recv_counts[8], recv_offsets[8], total, end = 0;
  for (int rank = 0; rank < test_size; rank++) {
    counts[rank] = tile_length(t->count, test_rank, rank);
    offsets[rank] = (test_size - 1 - rank) * (t->count + 1);
    fill_bytes(kind, element(kind, t->data, offsets[rank]), counts[rank], 8 * test_rank + rank);
  }
  xt_context_transpose_layout(context, counts, recv_counts, recv_offsets, &total);
  for (int rank = 0; rank < test_size; end += recv_counts[rank++]) {
    ck_assert(recv_counts[rank] == tile_length(t->count, rank, test_rank) &&
              recv_offsets[rank] == end);
    if (kind->derived) recv_offsets[rank] = offsets[rank]; /* descending, with gaps */
    fill_bytes(kind, element(kind, t->wanted, recv_offsets[rank]), recv_counts[rank],
               8 * rank + test_rank);
  }
  ck_assert_int_eq(total, end);
  xt_context_transpose_varying(context, t->data, counts, offsets, t->got, recv_counts, recv_offsets,
                               kind->datatype);
  check(t);
}

START_TEST(messages) { for_all_kinds(try_messages, 9000); }
END_TEST
START_TEST(broadcasts) { for_all_kinds(try_broadcasts, 33000); }
END_TEST
START_TEST(collects) { for_all_kinds(try_collects, 9000); }
END_TEST
START_TEST(reductions) { for_all_kinds(try_reductions, 33000); }
END_TEST
START_TEST(shifts) { for_all_kinds(try_shifts, 9000); }
END_TEST
START_TEST(transposes) { for_all_kinds(try_transposes, 9000); }
END_TEST

static const char TEXT[] = "abcdefghijklmnopqrstuvwxyz";

/* Rank r's object is 2 r letters, from the r-th on. */
static void assert_object_of(int rank, void *object, int size) {
  ck_assert_int_eq(size, 2 * rank);
  ck_assert_mem_eq(object, TEXT + rank, size);
  free(object);
}

START_TEST(objects) {
  context = xt_context_new(test_comm);
  void *object;
  int size;
  for (int root = 0; root < test_size; root++) {
    object = (char *)TEXT + test_rank;
    size = 2 * test_rank;
    xt_context_broadcast_object(context, &object, &size, root);
    if (test_rank != root) assert_object_of(root, object, size);
    xt_context_shift_object(context, TEXT + test_rank, 2 * test_rank, &object, &size, -root);
    assert_object_of((test_rank + root) % test_size, object, size);
  }
  xt_context_send(context, TEXT + test_rank, 2 * test_rank, MPI_BYTE, XT_MASTER, test_rank);
  for (int tag = test_size - 1; tag >= 0 && xt_context_is_master(context); tag--) {
    struct Xt_envelope envelope;
    xt_context_recv_object(context, &object, XT_ANY_SOURCE, tag, &envelope);
    ck_assert_int_eq(envelope.source, tag);
    assert_object_of(tag, object, envelope.count);
  }
  xt_send(context, TEXT, 5, test_rank, XT_MAX_TAG); /* never received */
  xt_context_finish(context);
}
END_TEST

START_TEST(printing) {
  context = xt_context_new(test_comm);
  char *written, wanted[100] = "ab";
  size_t length;
  FILE *stream = open_memstream(&written, &length);
  xt_context_write_master(context, stream, TEXT, 2);
  xt_context_write_ordered(context, stream, TEXT + test_rank, 2 * test_rank);
  fclose(stream);
  for (int rank = 0; rank < test_size; rank++) strncat(wanted, TEXT + rank, 2 * rank);
  ck_assert_str_eq(written, test_rank == 0 ? wanted : "");
  free(written);
  xt_context_finish(context);
}
END_TEST

START_TEST(traffic_is_private) {
  context = xt_context_new(test_comm);
  ck_assert(xt_context_rank(context) == test_rank && xt_context_size(context) == test_size);
  int stray, done;
  MPI_Request request;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, test_comm, &request);
  const short mine = (short)test_rank;
  short largest, received;
  xt_send(context, &mine, 1, (test_rank + 1) % test_size, 0);
  xt_global_max(context, &mine, &largest, 1);
  xt_recv(context, &received, 1, XT_ANY_SOURCE, XT_ANY_TAG, NULL);
  ck_assert(largest == test_size - 1 && (received + 1) % test_size == test_rank);
  xt_context_barrier(context);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  ck_assert(!done);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  xt_context_finish(context);
}
END_TEST

START_TEST(all_ranks_get_the_same_bits) {
  context = xt_context_new(test_comm);
  double values[] = {double_of(test_rank % 2 ? NEGATIVE : 0),
                     test_rank == test_size / 2 ? double_of(QUIET_NAN) : 1.0};
  xt_global_min(context, values, values, 2);
  assert_bits(values[0], double_of(test_size == 1 ? 0 : NEGATIVE));
  assert_bits(values[1], double_of(QUIET_NAN));
  double sum = 0.1 / (test_rank + 3), sums[8];
  xt_global_sum(context, &sum, &sum, 1);
  xt_collect_all(context, &sum, sums);
  for (int rank = 0; rank < test_size; rank++) ck_assert(sums[rank] == sum);
  xt_context_finish(context);
}
END_TEST

/* Of very different sizes, so that nearly every other order of adding them rounds differently. */
static double term(int rank, int index) {
  const uint64_t bits = xti_hash(xti_hash(1, rank), index);
  return ldexp((double)(int64_t)bits, (int)(bits % 8));
}

/* The documented order: the lower half of the ranks, plus the upper half. */
static double sum_by_halves(int first, int count, int index) {
  if (count == 1) return term(first, index);
  const int lower = (count + 1) / 2;
  return sum_by_halves(first, lower, index) + sum_by_halves(first + lower, count - lower, index);
}

START_TEST(sums_have_one_order_at_every_length) {
  enum { LONGEST = 40001 };
  static double terms[LONGEST], sums[LONGEST];
  static const int lengths[] = {1, 100, 5000, 17001, LONGEST};
  context = xt_context_new(test_comm);
  for (int trial = 0; trial < 10; trial++) {
    const int count = lengths[trial / 2];
    double *result = trial % 2 ? terms : sums;
    for (int i = 0; i < count; i++) terms[i] = term(test_rank, i);
    xt_global_sum(context, terms, result, count);
    int wrong = 0;
    for (int i = 0; i < count; i++) wrong += result[i] != sum_by_halves(0, test_size, i);
    ck_assert_int_eq(wrong, 0);

    /* Hardware keeps the payload of one operand, so even this sum does not commute. */
    const uint64_t nan_bits = UINT64_C(0x7ff8000000000001) + test_rank;
    for (int i = 0; i < count; i++) memcpy(&terms[i], &nan_bits, sizeof nan_bits);
    xt_global_sum(context, terms, result, count);
    uint64_t mine = 0, all[8];
    for (int i = 0; i < count; i++) {
      uint64_t bits;
      memcpy(&bits, &result[i], sizeof bits);
      mine = xti_hash(mine, bits);
    }
    MPI_Allgather(&mine, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, test_comm);
    ck_assert(mine == all[0]);
  }
  xt_context_finish(context);
}
END_TEST

/* Elements with holes, under each operator: two of them do not commute. */
START_TEST(long_reductions_keep_the_order) {
  context = xt_context_new(test_comm);
  for (const struct kind *kind = kinds_new(); kind->extent; kind++)
    if (kind->first < 0 || !kind->family) run_trial(try_reductions, kind, 33001);
  kinds_delete();
  xt_context_finish(context);
}
END_TEST

START_TEST(messages_to_self_wait_in_order) {
  context = xt_context_new(test_comm);
  for (int value = 0; value < 4; value++) xt_send(context, &value, 1, test_rank, value % 2);
  static const int tags[] = {1, 1, XT_ANY_TAG, 0, 5}, wanted[] = {1, 3, 0, 2, 9};
  for (int i = 0; i < 5; i++) {
    int value;
    if (i == 2) xt_send(context, &wanted[4], 1, test_rank, 5);
    xt_recv(context, &value, 1, i % 2 ? XT_ANY_SOURCE : test_rank, tags[i], NULL);
    ck_assert_int_eq(value, wanted[i]);
  }
  xt_context_finish(context);
}
END_TEST

START_TEST(the_communicator_serves_constructors) {
  context = xt_context_new(test_comm);
  MPI_Comm comm = xt_context_get_MPI_Comm(context);
  int relation;
  MPI_Comm_compare(comm, test_comm, &relation);
  ck_assert_int_eq(relation, MPI_CONGRUENT);
  Xt_idxlist held = xt_idxvec_new(&(Xt_int){test_rank}, 1);
  Xt_idxlist wanted = xt_idxvec_new(&(Xt_int){(test_rank + 1) % test_size}, 1);
  Xt_xmap xmap = xt_xmap_dist_dir_new(held, wanted, comm);
  Xt_redist redist = xt_redist_p2p_new(xmap, MPI_INT);
  int shifted, moved;
  xt_shift(context, &test_rank, &shifted, 1, -1);
  xt_context_finish(context);
  xt_redist_s_exchange1(redist, &test_rank, &moved);
  ck_assert(moved == (test_rank + 1) % test_size && moved == shifted);
  xt_redist_delete(redist);
  xt_xmap_delete(xmap);
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
}
END_TEST

START_TEST(intercommunicator) {
  if (test_size == 1) return;
  MPI_Comm half, inter;
  MPI_Comm_split(test_comm, test_rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, test_comm, !(test_rank % 2), 0, &inter);
  context = xt_context_new(inter);
  double one = 1, sum;
  xt_sum_exact(&one, 1, &sum, inter);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
  xt_global_sum(context, &one, &one, 1);
  ck_assert(one == test_size && sum == test_size);
  xt_context_finish(context);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests =
                             TESTS(messages, broadcasts, collects, reductions, shifts, transposes,
                                   objects, printing, traffic_is_private,
                                   all_ranks_get_the_same_bits, sums_have_one_order_at_every_length,
                                   long_reductions_keep_the_order, messages_to_self_wait_in_order,
                                   the_communicator_serves_constructors, intercommunicator),
                         .sizes = SIZES(1, 2, 3, 5, 7, 8)});
}
