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
      p[-1] = *p;
      *p = moved;
    }
}

enum sort {
  INT,
  MERGE_INT,
  INT_PERMUTATION,
  MERGE_INT_PERMUTATION,
  KEYS,
  MERGE_KEYS,
  PERMUTATION,
  MERGE_PERMUTATION,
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
    const Xt_int scale = sort < KEYS ? 1000003 : INT64_C(1) << 50;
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
    case MERGE_INT: xt_mergesort_int(narrow, (size_t)count); break;
    case MERGE_INT_PERMUTATION: xt_mergesort_int_permutation(narrow, (size_t)count, values); break;
    case KEYS: xt_sort_xt_int(keys, (size_t)count); break;
    case MERGE_KEYS: xt_mergesort_xt_int(keys, (size_t)count); break;
    case PERMUTATION: xt_sort_xt_int_permutation(keys, (size_t)count, values); break;
    case MERGE_PERMUTATION: xt_mergesort_xt_int_permutation(keys, (size_t)count, values); break;
    case INDEX:
    case RESET: xt_sort_index(keys, count, values, sort == RESET); break;
    case IDXPOS: xt_sort_idxpos(pairs, (size_t)count); break;
    case MERGE_INDEX: xt_mergesort_index(keys, count, values, 0); break;
    default: xt_mergesort_idxpos(pairs, (size_t)count);
    }
    for (int i = 0; i < count; i++) {
      if (sort != IDXPOS && sort != MERGE_IDXPOS)
        pairs[i] = (idxpos_type){sort < KEYS ? narrow[i] : keys[i], values[i]};
      ck_assert_int_eq(pairs[i].idx, expected[i].idx);
      if (sort > MERGE_INT && sort != KEYS && sort != MERGE_KEYS)
        ck_assert_int_eq(pairs[i].pos, expected[i].pos);
    }
  }
}
END_TEST

/* Small ranges make every kind of order likely. */
static Xt_idxlist random_list(void) {
  if (test_random(4) == 0) {
    const int sizes[] = {test_random(5) - 2, test_random(5) - 2};
    return xt_idxsection_new(0, 2, (Xt_int[]){3, 4}, sizes, (Xt_int[]){1, 1});
  }
  struct Xt_stripe stripes[3];
  for (int i = 0; i < 3; i++)
    stripes[i] = (struct Xt_stripe){test_random(7) - 3, test_random(5) - 2, test_random(4)};
  Xt_idxlist list = xt_idxstripes_new(stripes, test_random(4));
  if (test_random(2)) return list;
  Xt_idxlist vector =
      xt_idxvec_new(xt_idxlist_get_indices_const(list), xt_idxlist_get_num_indices(list));
  xt_idxlist_delete(list);
  return vector;
}

START_TEST(lists_know_their_order) {
  test_seed(2);
  for (int round = 0; round < 500; round++) {
    Xt_idxlist list = random_list();
    Xt_idxlist sorted =
        round % 2 ? xt_idxlist_sorted_copy(list) : xt_idxlist_sorted_copy_custom(list, NULL);
    const int count = xt_idxlist_get_num_indices(list);
    const Xt_int *indices = xt_idxlist_get_indices_const(list);
    idxpos_type expected[MAX_COUNT];
    for (int i = 0; i < count; i++) expected[i] = (idxpos_type){indices[i], i};
    insertion_sort(expected, count, false);
    ck_assert_int_eq(xt_idxlist_get_num_indices(sorted), count);
    bool ascends = true;
    bool descends = true;
    for (int i = 0; i < count; i++) {
      ck_assert_int_eq(xt_idxlist_get_indices_const(sorted)[i], expected[i].idx);
      ascends &= indices[i] == expected[i].idx;
      descends &= indices[count - 1 - i] == expected[i].idx;
    }
    const int order = ascends && descends ? 3 : ascends - descends;
    ck_assert_int_eq(xt_idxlist_get_sorting(list), count ? order : 2);
    xt_idxlist_delete(sorted);
    xt_idxlist_delete(list);
  }
}
END_TEST

START_TEST(long_runs_are_worth_stripes) {
  Xt_int runs[MAX_COUNT], squares[MAX_COUNT];
  for (int i = 0; i < MAX_COUNT; i++) {
    runs[i] = i + i / 100 * 1000;
    squares[i] = 2 * i * i;
  }
  Xt_idxlist lists[] = {xt_idxvec_new(runs, MAX_COUNT), xt_idxvec_new(runs, 100),
                        xt_idxvec_new(squares, MAX_COUNT), xt_idxempty_new()};
  const int num_stripes[] = {3, 1, MAX_COUNT / 2, 0};
  for (int i = 0; i < 4; i++) {
    ck_assert_int_eq(xt_idxlist_get_num_index_stripes(lists[i]), num_stripes[i]);
    ck_assert_int_eq(xt_idxlist_is_stripe_conversion_profitable(lists[i], NULL), i == 0);
    xt_idxlist_delete(lists[i]);
  }
}
END_TEST

/* Every constructor that takes a config, in a chain that ends in a swap of two values. */
START_TEST(null_is_the_default_config) {
  Xt_idxlist own = xt_idxvec_new(&(Xt_int){test_rank}, 1);
  Xt_idxlist other = xt_idxvec_new(&(Xt_int){1 - test_rank}, 1);
  Xt_idxlist wanted = xt_idxlist_get_intersection_custom(other, other, NULL);
  Xt_xmap map = xt_xmap_all2all_custom_new(own, wanted, test_comm, NULL);
  Xt_xmap reordered = xt_xmap_reorder_custom(map, XT_REORDER_RECV_UP, NULL);
  const struct Xt_redist_msg message = {1 - test_rank, MPI_INT};
  Xt_redist redists[5] = {
      xt_redist_p2p_custom_new(reordered, MPI_INT, NULL),
      xt_redist_single_array_base_custom_new(1, 1, &message, &message, test_comm, NULL)};
  redists[2] = xt_redist_repeat_custom_new(redists[0], 4, 4, 1, (int[]){0}, NULL);
  redists[3] = xt_redist_collection_custom_new(redists, 1, -1, test_comm, NULL);
  redists[4] = xt_redist_collection_static_custom_new(redists, 1, (MPI_Aint[]){0}, (MPI_Aint[]){0},
                                                      test_comm, NULL);
  for (int i = 0; i < 5; i++) {
    int arrived = -1;
    xt_redist_s_exchange(redists[i], 1, (int *[]){&test_rank}, (int *[]){&arrived});
    ck_assert_int_eq(arrived, 1 - test_rank);
    xt_redist_delete(redists[i]);
  }
  Xt_registry registry = xt_registry_custom_new(test_comm, NULL);
  ck_assert(registry);
  xt_registry_delete(registry);
  xt_xmap_delete(reordered);
  xt_xmap_delete(map);
  xt_idxlist_delete(wanted);
  xt_idxlist_delete(other);
  xt_idxlist_delete(own);
}
END_TEST

START_TEST(each_status_has_its_own_text) {
  ck_assert_str_eq(xt_status_string(XT_ERR_MEMORY), "out of memory");
  for (int status = XT_SUCCESS; status <= XT_ERR_SYSTEM; status++)
    for (int other = -1; other < status; other++)
      ck_assert_str_ne(xt_status_string(status), xt_status_string(other));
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
  ck_assert_int_eq(get(NULL), value);
  xt_config_delete(config);
}

START_TEST(exchangers_choose_transports) {
  const char *const names[] = {"irecv_send",      "irecv_isend",    "irecv_isend_packed",
                               "mix_irecv_isend", "neigh_alltoall", "irecv_isend_ddt_packed"};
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
  ck_assert_int_eq(xt_exchanger_id_by_name("mix_isend_irecv"), xt_exchanger_mix_isend_irecv);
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
  unsetenv("XT_CONFIG_DEFAULT_IDXVEC_AUTOCONVERT_SIZE");
  restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", "1");
  expect_default(xt_config_get_redist_mthread_mode, XT_MT_OPENMP);
  test_catch_errors();
  ck_assert(restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", "2"));
  test_expect_error("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE=2");
  restart_with("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", NULL);
}
END_TEST

static int start_generator(void *state, Xt_idxlist src, Xt_idxlist dst, Xt_config config,
                           const struct Xt_xmdd_bucket_gen_comms *comms, void *parameters) {
  return state && src && dst && config && comms && parameters;
}

START_TEST(choices_of_algorithm_are_read_back) {
  expect_default(xt_config_get_sort_algorithm_id, XT_QUICKSORT);
  expect_default(xt_config_get_mem_saving, 0);
  expect_default(xt_config_get_xmap_stripe_align, 2);
  Xt_config config = xt_config_new();
  xt_config_set_sort_algorithm_by_id(config, XT_MERGESORT);
  xt_config_set_mem_saving(config, 1);
  xt_config_set_xmap_stripe_align(config, 0);
  ck_assert_int_eq(xt_config_get_sort_algorithm_id(config), XT_MERGESORT);
  ck_assert_int_eq(xt_config_get_mem_saving(config), 1);
  ck_assert_int_eq(xt_config_get_xmap_stripe_align(config), 0);

  Xt_xmdd_bucket_gen standard = xt_config_get_xmdd_bucket_gen(config);
  Xt_xmdd_bucket_gen gen = xt_xmdd_bucket_gen_new();
  ck_assert(standard && gen != standard);
  xt_xmdd_bucket_gen_define_interface(gen, start_generator, NULL, NULL, NULL, 8, &config);
  ck_assert(xt_xmdd_bucket_gen_get_init(gen) == start_generator);
  ck_assert_ptr_eq(xt_xmdd_bucket_gen_get_init_params(gen), &config);
  xt_xmdd_bucket_gen_set_init(gen, NULL);
  xt_xmdd_bucket_gen_set_init_params(gen, &gen);
  xt_xmdd_bucket_gen_set_extended_init_params(gen, 8, NULL, NULL);
  ck_assert(!xt_xmdd_bucket_gen_get_init(gen));
  ck_assert_ptr_eq(xt_xmdd_bucket_gen_get_init_params(gen), &gen);
  xt_config_set_xmdd_bucket_gen(config, gen);
  ck_assert_ptr_eq(xt_config_get_xmdd_bucket_gen(config), gen);
  xt_xmdd_bucket_gen_delete(gen);
  xt_xmdd_bucket_gen_delete(standard);
  xt_config_delete(config);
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
  xt_config_set_sort_algorithm_by_id(config, 2);
  test_expect_error("2 for algo");
  xt_config_set_xmap_stripe_align(config, 3);
  test_expect_error("3 for use_stripe_align");
  xt_xmdd_bucket_gen_set_init(NULL, NULL);
  test_expect_error("NULL for gen");
  ck_assert(!xt_idxlist_sorted_copy(NULL));
  test_expect_error("NULL for the index list");
  xt_config_delete(config);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(sorts_agree_with_insertion, datatypes_select_their_elements,
                               requests_complete_their_messages, exchangers_choose_transports,
                               other_settings_are_read_back, lists_know_their_order,
                               long_runs_are_worth_stripes, null_is_the_default_config,
                               each_status_has_its_own_text, choices_of_algorithm_are_read_back,
                               mistakes_are_refused)});
}
