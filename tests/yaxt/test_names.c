/* The names that only YAXT's clients need. RANKS: 2 */
#include <string.h>
#include <yaxt.h>

#include "support/harness.h"

enum { MAX_COUNT = 300 };

/* Insertion is stable, and simple enough to be the oracle. */
static void insertion_sort(idxpos_type *pairs, int count, bool order_ties) {
  for (int i = 1; i < count; i++)
    for (idxpos_type *p = pairs + i; p > pairs; p--) {
      if (p[-1].idx < p->idx || (p[-1].idx == p->idx && (!order_ties || p[-1].pos <= p->pos)))
        break;
      const idxpos_type moved = p[-1];
      p[-1] = *p, *p = moved;
    }
}

enum sort {
  INT,
  INT_PERMUTATION,
  PERMUTATION,
  INDEX,
  IDXPOS,
  RESET,
  MERGE_INDEX,
  MERGE_IDXPOS,
  NUM_SORTS
};

START_TEST(sorts_agree_with_insertion) {
  test_seed(1);
  for (int round = 0; round < 40 * NUM_SORTS; round++) {
    const enum sort sort = round % NUM_SORTS;
    const int count = test_random(MAX_COUNT), range = 1 + test_random(2 * MAX_COUNT);
    const Xt_int scale = sort <= INT_PERMUTATION ? 1000003 : INT64_C(1) << 50;
    idxpos_type expected[MAX_COUNT], pairs[MAX_COUNT];
    Xt_int keys[MAX_COUNT];
    int narrow[MAX_COUNT], values[MAX_COUNT];
    for (int i = 0; i < count; i++) {
      keys[i] = (test_random(range) - range / 2) * scale;
      narrow[i] = (int)keys[i];
      values[i] = test_random(50) - 25;
      pairs[i] = expected[i] = (idxpos_type){keys[i], sort == RESET ? i : values[i]};
    }
    insertion_sort(expected, count, sort < MERGE_INDEX);
    switch (sort) {
    case INT: xt_sort_int(narrow, (size_t)count); break;
    case INT_PERMUTATION: xt_sort_int_permutation(narrow, (size_t)count, values); break;
    case PERMUTATION: xt_quicksort_xt_int_permutation(keys, (size_t)count, values); break;
    case INDEX:
    case RESET: xt_sort_index(keys, count, values, sort == RESET); break;
    case IDXPOS: xt_sort_idxpos(pairs, (size_t)count); break;
    case MERGE_INDEX: xt_mergesort_index(keys, count, values, 0); break;
    default: xt_mergesort_idxpos(pairs, (size_t)count);
    }
    for (int i = 0; i < count; i++) {
      if (sort != IDXPOS && sort != MERGE_IDXPOS)
        pairs[i] = (idxpos_type){sort <= INT_PERMUTATION ? narrow[i] : keys[i], values[i]};
      ck_assert_int_eq(pairs[i].idx, expected[i].idx);
      if (sort != INT) ck_assert_int_eq(pairs[i].pos, expected[i].pos);
    }
  }
}
END_TEST

/* The type selects exactly these elements of an array of int. */
static void expect_offsets(MPI_Datatype type, const int *offsets, int count) {
  int numbers[40], selected[40], bytes;
  xt_assign_id_map_int(40, numbers, -10);
  MPI_Type_size(type, &bytes);
  ck_assert_int_eq(bytes, count * (int)sizeof(int));
  MPI_Sendrecv(numbers + 10, 1, type, 0, 0, selected, count, MPI_INT, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
  ck_assert_mem_eq(selected, offsets, (size_t)bytes);
  MPI_Type_free(&type);
}

START_TEST(datatypes_select_their_elements) {
  const int offsets[] = {7, 8, 9, 3, 0, -3, 5, 5};
  const struct Xt_offset_ext extents[] = {{7, 3, 1}, {1, 0, 1}, {3, 3, -3}, {5, 2, 0}};
  const struct Xt_aoffset_ext bytes[] = {{28, 3, 4}, {12, 3, -12}, {20, 2, 0}};
  expect_offsets(xt_mpi_generate_datatype(offsets, 8, MPI_INT, test_comm), offsets, 8);
  expect_offsets(
      xt_mpi_generate_datatype_block((int[]){7, 1, 3}, (int[]){3, 0, 1}, 3, MPI_INT, test_comm),
      offsets, 4);
  expect_offsets(xt_mpi_generate_datatype_stripe(extents, 4, MPI_INT, test_comm), offsets, 8);
  expect_offsets(xt_mpi_generate_datatype_astripe(bytes, 3, MPI_INT, test_comm), offsets, 8);
  ck_assert(xt_mpi_generate_datatype(NULL, 0, MPI_INT, test_comm) == MPI_DATATYPE_NULL);
  ck_assert(xt_mpi_generate_datatype_block(offsets, (int[]){0}, 1, MPI_INT, test_comm) ==
            MPI_DATATYPE_NULL);
  ck_assert(xt_mpi_generate_datatype_stripe(extents + 1, 1, MPI_INT, test_comm) ==
            MPI_DATATYPE_NULL);
}
END_TEST

/* Sends two numbers to the partner, and receives its two. */
static void start_swap(MPI_Request *requests, void *sent, void *received, MPI_Datatype type,
                       int count) {
  MPI_Irecv(received, count, type, 1 - test_rank, 0, test_comm, &requests[0]);
  MPI_Isend(sent, count, type, 1 - test_rank, 0, test_comm, &requests[1]);
}

struct swap {
  int sent, received, *result;
};

static void fill(Xt_request request, MPI_Request *requests, void *extra, void *data,
                 MPI_Comm comm) {
  ck_assert(request != XT_REQUEST_NULL && comm == test_comm);
  struct swap *swap = extra;
  *swap = (struct swap){test_rank, -1, data};
  start_swap(requests, &swap->sent, &swap->received, MPI_INT, 1);
}

static void deliver(Xt_request request, void *extra) {
  (void)request;
  const struct swap *swap = extra;
  *swap->result = swap->received;
}

START_TEST(requests_complete_their_messages) {
  Xt_config config = xt_config_new();
  MPI_Request requests[2];
  int arrived[3] = {-1, -1, -1}, done = 1;
  MPI_Irecv(arrived, 1, MPI_INT, 1 - test_rank, 0, test_comm, requests);
  Xt_request request = xt_request_msgs_custom_new(1, requests, test_comm, config);
  xt_request_test(&request, &done);
  ck_assert(!done);
  MPI_Barrier(test_comm);
  MPI_Send(&test_rank, 1, MPI_INT, 1 - test_rank, 0, test_comm);
  while (!done) xt_request_test(&request, &done);
  ck_assert(request == XT_REQUEST_NULL && arrived[0] == 1 - test_rank);

  request = xt_request_msgs_ebuf_custom_new(2, sizeof(struct swap), fill, &arrived[1], deliver,
                                            test_comm, config);
  xt_request_wait(&request);
  ck_assert_int_eq(arrived[1], 1 - test_rank);
  xt_config_delete(config);

  int size, position = 0;
  MPI_Pack_size(2, MPI_INT, test_comm, &size);
  void *sent = calloc((size_t)size, 1), *received = malloc((size_t)size);
  MPI_Pack((int[]){5, 10 + test_rank}, 2, MPI_INT, sent, size, &position, test_comm);
  start_swap(requests, sent, received, MPI_PACKED, size);
  MPI_Datatype type = xt_mpi_generate_datatype((int[]){2, 0}, 2, MPI_INT, test_comm);
  request =
      xt_request_msgs_packed_new(2, requests, test_comm, 1, 1, &type, &received, &sent, arrived);
  MPI_Type_free(&type);
  xt_request_wait(&request);
  ck_assert(arrived[0] == 11 - test_rank && arrived[1] == 1 - test_rank && arrived[2] == 5);
}
END_TEST

/* Restarts the library with one variable set, or unset if `value` is NULL. */
static int restart_with(const char *variable, const char *value) {
  xt_finalize();
  if (value)
    setenv(variable, value, 1);
  else
    unsetenv(variable);
  return xt_initialize(MPI_COMM_WORLD);
}

static void expect_default(int (*get)(Xt_config), int value) {
  Xt_config config = xt_config_new();
  ck_assert_int_eq(get(config), value);
  xt_config_delete(config);
}

START_TEST(exchangers_choose_transports) {
  const char *const names[] = {"irecv_send",      "irecv_isend",    "irecv_isend_packed",
                               "mix_isend_irecv", "neigh_alltoall", "irecv_isend_ddt_packed"};
  const int only_mpi[] = {1, 1, 0, 0, 1, 0};
  restart_with("CROSSTIDE_TRANSPORT", NULL);
  for (int method = 0; method < 6; method++) {
    const int transport = only_mpi[method] ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_AUTO;
    ck_assert_int_eq(xt_exchanger_id_by_name(names[method]), method);
    Xt_config config = xt_config_new();
    xt_config_set_exchange_method(config, method);
    ck_assert_int_eq(xt_config_get_transport(config), transport);
    xt_config_set_transport(config, XT_TRANSPORT_PACKED);
    xt_config_set_exchange_method(config, method);
    ck_assert_int_eq(xt_config_get_transport(config), XT_TRANSPORT_PACKED);
    xt_config_delete(config);
    restart_with("XT_CONFIG_DEFAULT_EXCHANGE_METHOD", names[method]);
    expect_default(xt_config_get_exchange_method, method);
    expect_default(xt_config_get_transport, transport);
  }
  ck_assert_int_eq(xt_exchanger_id_by_name("irecv"), -1);
  restart_with("XT_CONFIG_DEFAULT_EXCHANGE_METHOD", "irecv_send");
  restart_with("CROSSTIDE_TRANSPORT", "auto");
  expect_default(xt_config_get_transport, XT_TRANSPORT_AUTO);
  restart_with("XT_CONFIG_DEFAULT_EXCHANGE_METHOD", NULL);
  expect_default(xt_config_get_exchange_method, xt_exchanger_mix_isend_irecv);
}
END_TEST

START_TEST(other_settings_are_read_back) {
  restart_with("XT_CONFIG_DEFAULT_IDXVEC_AUTOCONVERT_SIZE", "2000000000");
  Xt_config config = xt_config_new();
  xt_config_set_idxvec_autoconvert_size(config, 3);
  ck_assert_int_eq(xt_config_get_idxvec_autoconvert_size(config), 2000000000);
  xt_config_set_idxvec_autoconvert_size(config, 4);
  ck_assert_int_eq(xt_config_get_idxvec_autoconvert_size(config), 4);
  xt_config_delete(config);
  restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", "1");
  expect_default(xt_config_get_redist_mthread_mode, XT_MT_OPENMP);
  test_catch_errors();
  ck_assert(restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", "2"));
  test_expect_error("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE=2");
  restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", NULL);
}
END_TEST

START_TEST(mistakes_are_refused) {
  test_catch_errors();
  int numbers[2] = {0, -1};
  xt_mpi_call(MPI_SUCCESS, test_comm);
  xt_mpi_call(MPI_ERR_RANK, test_comm);
  test_expect_error("xt_mpi_error");
  xt_mpi_comm_mark_exclusive(MPI_COMM_NULL);
  test_expect_error("MPI_COMM_NULL");
  xt_mpi_generate_datatype(numbers, 1, MPI_DATATYPE_NULL, test_comm);
  test_expect_error("MPI_DATATYPE_NULL");
  xt_mpi_generate_datatype_block(numbers, numbers, 2, MPI_INT, test_comm);
  test_expect_error("negative block length (-1)");
  xt_mpi_generate_datatype_astripe((struct Xt_aoffset_ext[]){{0, 2, 8}, {0, 4, INT64_MAX / 2}}, 2,
                                   MPI_INT, test_comm);
  test_expect_error("extent 1");
  xt_assign_id_map_int(2, numbers, INT_MAX);
  test_expect_error("overflows");
  xt_quicksort_index(NULL, -1, NULL, 1);
  test_expect_error("negative count");
  ck_assert(!xt_request_msgs_ebuf_new(1, 0, NULL, NULL, NULL, test_comm));
  test_expect_error("NULL for init");
  ck_assert(!xt_request_msgs_packed_new(0, NULL, test_comm, 2, 0,
                                        (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL},
                                        (void *[]){NULL, NULL}, NULL, numbers));
  test_expect_error("datatypes[1]");
  Xt_config config = xt_config_new();
  xt_config_set_exchange_method(config, 6);
  test_expect_error("6 for method");
  xt_config_delete(config);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(sorts_agree_with_insertion, datatypes_select_their_elements,
                               requests_complete_their_messages, exchangers_choose_transports,
                               other_settings_are_read_back, mistakes_are_refused)});
}
