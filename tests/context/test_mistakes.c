/* One rank's mistake in a call of the context hangs nobody, and spoils no later call. RANKS: 5 5/2
 */
#include <limits.h>
#include <stdlib.h>

#include "kinds.h"

enum { LONG_COUNT = 40000, MAX_RANKS = 5 };
enum mistake { NO_ARRAY, NEGATIVE_COUNT, NO_TYPE, UNCOMMITTED, FEWER, MORE, NUM_MISTAKES };
enum call { BROADCAST, TREE, COLLECT, REDUCE, SHIFT, TRANSPOSE, VARYING, NUM_CALLS };

static Xt_context context;
static int data[MAX_RANKS * (LONG_COUNT + 1) * 2], result[MAX_RANKS * (LONG_COUNT + 1) * 2];

static void begin(void) {
  test_catch_errors();
  context = xt_context_new(test_comm);
}

static void assert_still_usable(void) {
  int ranks[MAX_RANKS] = {0};
  for (int rank = 0; rank < test_size; rank++) ranks[rank] = test_rank;
  ck_assert_int_eq(xt_transpose_tiles(context, ranks, 1), 0);
  for (int rank = 0; rank < test_size; rank++) ck_assert_int_eq(ranks[rank], rank);
}

static void end(void) {
  assert_still_usable();
  xt_context_finish(context);
}

static int make_call(enum call call, int *array, int count, MPI_Datatype type) {
  int counts[MAX_RANKS], offsets[MAX_RANKS];
  for (int rank = 0; rank < test_size; rank++) {
    counts[rank] = count;
    offsets[rank] = rank * count;
  }
  switch (call) {
  case BROADCAST: return xt_context_broadcast(context, array, count, type, 1);
  case TREE: return xt_context_broadcast_tree(context, array, count, type, 1, NULL, NULL);
  case COLLECT: return xt_context_collect(context, array, count, type, result);
  case REDUCE: return xt_context_reduce(context, array, result, count, type, XT_SUM);
  case SHIFT: return xt_context_shift(context, array, result, count, type, 1);
  case TRANSPOSE: return xt_context_transpose(context, array, count, type);
  default:
    return xt_context_transpose_varying(context, array, counts, offsets, result, counts, offsets,
                                        type);
  }
}

static bool must_fail(enum call call, enum mistake mistake, int culprit) {
  if (call == BROADCAST || call == TREE)
    return culprit == 1 ? test_rank != 1 || mistake < FEWER : test_rank == culprit;
  if (call == COLLECT) return test_rank == 0;
  if (call == SHIFT) return test_rank == culprit || test_rank == (culprit + 1) % test_size;
  return true;
}

static void try_mistake(enum call call, enum mistake mistake, int culprit, int count, bool strict) {
  static const char *const causes[] = {"NULL for",      "negative", "MPI_DATATYPE_NULL",
                                       "not committed", "",         ""};
  MPI_Datatype uncommitted, type = MPI_INT;
  MPI_Type_vector(1, 1, 1, MPI_INT, &uncommitted);
  int *array = data;
  data[0] = test_rank + 1;
  if (test_rank == culprit) {
    if (mistake == NO_ARRAY) array = NULL;
    if (mistake == NEGATIVE_COUNT) count = -3;
    if (mistake == NO_TYPE) type = MPI_DATATYPE_NULL;
    if (mistake == UNCOMMITTED) type = uncommitted;
    if (mistake == FEWER) count /= 100;
    if (mistake == MORE) count++;
  }
  int status = make_call(call, array, count, type);
  MPI_Type_free(&uncommitted);
  ck_assert_msg(status || !(strict || must_fail(call, mistake, culprit)),
                "call %d hid mistake %d of rank %d", call, mistake, culprit);
  if (status)
    test_expect_error(causes[mistake]);
  else if (call == BROADCAST || call == TREE)
    ck_assert_int_eq(data[0], 2);
  assert_still_usable();
}

START_TEST(bad_arguments_on_one_rank) {
  begin();
  for (int strict = 0; strict < 2; strict++) {
    xt_context_set_strict(context, strict);
    for (int call = 0; call < NUM_CALLS; call++)
      for (int mistake = 0; mistake < NUM_MISTAKES; mistake++)
        for (int culprit = 0; culprit < test_size; culprit += 1 + 2 * strict) {
          try_mistake(call, mistake, culprit, 3, strict);
          if (!strict) try_mistake(call, mistake, culprit, 2 * LONG_COUNT, strict);
        }
  }
  end();
}
END_TEST

/* A call fails with `text` where `concerned` holds, and may or may not elsewhere. */
static void expect(int status, bool concerned, const char *text) {
  ck_assert_msg(status || !concerned, "no error with \"%s\"", text);
  if (status) test_expect_error(text);
}

START_TEST(roots_and_distances) {
  begin();
  const bool last = test_rank == test_size - 1;
  expect(xt_broadcast(context, data, 1, test_size), true, "for root");
  expect(xt_broadcast(context, data, 1, last ? -1 : 0), last, "passed -1 for root");
  expect(xt_broadcast(context, data, 1, test_rank ? 0 : 99), true, "passed 99 for root");
  expect(xt_collect_to(context, data, 1, result, -1), true, "passed -1 for root");
  expect(xt_collect_to(context, last ? NULL : data, 1, result, 1), last || test_rank == 1, "NULL");
  expect(xt_context_set_strict(context, last), true, "for strict");
  xt_context_set_strict(context, 1);
  expect(xt_broadcast(context, data, 1, last ? -1 : 1), true, "passed -1 for root");
  expect(xt_broadcast(context, data, 1, !last), true, "root, distance or operator, from 0 to 1");
  expect(xt_shift(context, data, data, 1, last), true, "root, distance or operator");
  expect(last ? xt_context_barrier(context) : xt_broadcast(context, data, 1, 0), true,
         "their call");
  end();
}
END_TEST

START_TEST(operators) {
  begin();
  const bool first = test_rank == 0;
  Xt_op op = xt_op_new(failing_function, 0, &op);
  expect(xt_global_reduce(context, data, result, 2, op), true, "operator that failed with 42");
  expect(xt_global_reduce(context, data, result, 2, first ? NULL : op), first, "");
  xt_op_delete(op);
  expect(xt_global_reduce(context, data, result, 2, first ? XT_MIN : XT_MAX), true, "or operator");
  expect(xt_context_reduce(context, data, result, 2, first ? MPI_FLOAT : MPI_INT, XT_SUM), true,
         "differs");
  expect(xt_context_reduce(context, data, result, 1, MPI_C_DOUBLE_COMPLEX, XT_MAX), true, "XT_MAX");
  expect(xt_context_reduce(context, data, result, 1, MPI_BYTE, XT_SUM), true, "for MPI_BYTE");
  expect(xt_context_reduce(context, data, result, 1, MPI_DOUBLE_INT, XT_SUM), true, "mixed");
  expect(xt_global_sum(context, data, first ? data + 1 : result, 2), true, "overlaps");
  expect(!xt_op_new(NULL, 0, NULL), true, "NULL for function");
  expect(!xt_op_new(failing_function, 8, NULL), true, "8 for flags");
  expect(!xt_op_builtin(4), true, "4 for which");
  end();
}
END_TEST

static int fail_at_root(void *array, int count, MPI_Datatype type, int stage, void *user_data) {
  (void)array;
  (void)count;
  (void)type;
  (void)user_data;
  return stage == 0 ? 9 : 0;
}

START_TEST(objects_and_lists) {
  begin();
  const bool last = test_rank == test_size - 1, first = test_rank == 0;
  void *object = data;
  int size = first ? -1 : 0, counts[MAX_RANKS], offsets[MAX_RANKS] = {0};
  expect(xt_context_broadcast_object(context, &object, &size, 0), true, "negative count (-1)");
  ck_assert(first || !object);
  size = 8 * LONG_COUNT;
  expect(xt_context_broadcast_object(context, last ? NULL : &object, &size, 0), last, "for object");
  if (!first) free(object);
  expect(xt_context_shift_object(context, data, last ? -1 : 8, &object, &size, 1), last || first,
         "negative");
  free(object);
  expect(xt_context_collect_varying(context, last ? NULL : data, 1, MPI_INT, &object, counts),
         first, "NULL");
  ck_assert_ptr_null(object);
  expect(xt_context_collect_varying(context, data, LONG_COUNT, MPI_INT, NULL, NULL), first,
         "NULL for all");
  expect(xt_context_collect_all(context, data, MPI_INT, last ? NULL : result), true,
         "NULL for all");
  expect(xt_collect(context, data, INT_MAX, result), true, "overflows an int");
  expect(xt_broadcast_tree(context, data, 1, 1, fail_at_root, NULL), true, "with 9 at stage 0");
  expect(xt_context_write_ordered(context, NULL, "", -last), first, "negative");

  for (int rank = 0; rank < test_size; rank++) counts[rank] = last ? -1 : 1;
  expect(xt_context_transpose_layout(context, counts, result, data, &size), true, "send_counts[0]");
  for (int rank = 0; rank < test_size; rank++) counts[rank] = INT_MAX;
  expect(xt_context_transpose_layout(context, counts, result, data, &size), true, "overflows");
  for (int rank = 0; rank < test_size; rank++) counts[rank] = 1;
  expect(xt_transpose_varying(context, data, counts, offsets, result, counts, offsets), true,
         "at offset 0");
  end();
}
END_TEST

START_TEST(messages) {
  begin();
  expect(xt_send(context, data, 1, test_size, 0), true, "for destination");
  expect(xt_send(context, data, 1, 0, XT_MAX_TAG + 1), true, "for tag");
  expect(xt_recv(context, data, 1, -2, 0, NULL), true, "for source");
  expect(xt_recv(context, data, 1, test_rank, 0, NULL), true, "has sent none");
  data[1] = 1;
  result[1] = 0;
  expect(xt_shift(context, data, result, test_rank ? LONG_COUNT : 1, 1), test_rank == 0, "bytes");
  ck_assert(test_rank || result[1] == 0); /* beyond its count */
  for (int tag = 0; tag < 3 && test_rank == 1; tag++) xt_send(context, data, 3, 0, tag);
  if (test_rank == 0) {
    expect(xt_recv(context, result, 2, 1, 0, NULL), true, "rank 1 sent more");
    expect(xt_recv(context, result, 4, 1, 1, NULL), true, "rank 1 sent 3");
    expect(xt_context_recv(context, result, 2, MPI_DOUBLE, 1, 2, NULL), true, "part of an element");
  }
  end();
}
END_TEST

START_TEST(no_context) {
  test_catch_errors();
  expect(!xt_context_new(MPI_COMM_NULL), true, "MPI_COMM_NULL");
  expect(!xt_context_start(NULL, NULL), true, "after MPI_Init");
  expect(xt_context_get_MPI_Comm(NULL) == MPI_COMM_NULL, true, "NULL for context");
  expect(xt_context_rank(NULL) == -1, true, "NULL for context");
  expect(xt_print_ordered(NULL, "%d", 1), true, "xt_print_ordered");
  context = NULL;
  for (int call = 0; call < NUM_CALLS; call++)
    expect(make_call(call, data, 1, MPI_INT), true, "NULL for context");
  ck_assert_int_eq(xt_context_finish(NULL), 0);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(bad_arguments_on_one_rank, roots_and_distances, operators,
                                        objects_and_lists, messages, no_context),
                         .sizes = SIZES(2, 5)});
}
