/* What the packed transport does with large messages, and with those that repeat values. Each rank
 * gets values from the one before it, and MPI_Isend is watched.
 * RANKS: 2 3/3 */
#include <stdlib.h>

#include "contract/ring.h"
#include "support/heap.h"

enum { LEVELS = 3, FIELDS = 2 };

/* The values that a rank holds, and how many it wants of the rank before it. */
static const struct shape {
  int held, wanted;
} few_repeated = {50, 400}, many_repeated = {80000, 160000}, large = {150001, 150001};

static struct sent { int64_t messages, bytes; } sent;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
  int size;
  MPI_Type_size(datatype, &size);
  sent.messages++;
  sent.bytes += (int64_t)count * size;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

struct job {
  struct shape shape;
  int *picks; /* the position that each destination takes; alike on all ranks */
  Xt_xmap map;
  Xt_config config;
  Xt_redist redist;
  double *src, *dst; /* with room for all levels and fields */
};

static struct job job_new(struct shape shape, int transport) {
  struct job job = {.shape = shape, .picks = calloc((size_t)shape.wanted, sizeof(int))};
  Xt_int *indices = calloc((size_t)shape.wanted, sizeof *indices);
  ck_assert(job.picks && indices);
  for (int i = 0; i < shape.wanted; i++) job.picks[i] = i % shape.held;
  test_seed(7);
  test_shuffle(job.picks, shape.wanted);
  for (int i = 0; i < shape.held; i++) indices[i] = (Xt_int)test_rank * shape.held + i;
  Xt_idxlist held = xt_idxvec_new(indices, shape.held);
  for (int i = 0; i < shape.wanted; i++)
    indices[i] = (Xt_int)rank_before() * shape.held + job.picks[i];
  Xt_idxlist wanted = xt_idxvec_new(indices, shape.wanted);
  job.map = xt_xmap_dist_dir_new(held, wanted, test_comm);
  job.config = xt_config_new();
  xt_config_set_transport(job.config, transport);
  job.redist = xt_redist_p2p_custom_new(job.map, MPI_DOUBLE, job.config);
  job.src = new_doubles((int64_t)shape.held * LEVELS * FIELDS);
  job.dst = new_doubles((int64_t)shape.wanted * LEVELS * FIELDS);
  for (int i = 0; i < shape.held * LEVELS * FIELDS; i++) job.src[i] = i * 8.0 + test_rank;
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
  free(indices);
  sent = (struct sent){0};
  return job;
}

static void job_free(const struct job *job) {
  xt_redist_delete(job->redist);
  xt_config_delete(job->config);
  xt_xmap_delete(job->map);
  free(job->picks);
  free(job->src);
  free(job->dst);
}

/* Checks and clears `planes` of points that each have `depth` values, which came `times` over. */
static void check(const struct job *job, int planes, int depth, int times) {
  int wrong = 0;
  double *value = job->dst;
  for (int plane = 0; plane < planes; plane++)
    for (int i = 0; i < job->shape.wanted; i++)
      for (int k = 0; k < depth; k++) {
        const int from = (plane * job->shape.held + job->picks[i]) * depth + k;
        wrong += *value != times * (from * 8.0 + rank_before());
        *value++ = 0;
      }
  ck_assert_int_eq(wrong, 0);
}

static void plain_round(const struct job *job) {
  ck_assert_int_eq(xt_redist_s_exchange1(job->redist, job->src, job->dst), 0);
  check(job, 1, 1, 1);
}

/* Allows for a control message. */
static void expect_planes_sent(const struct job *job, int planes) {
  const int64_t bytes = (int64_t)sizeof(double) * planes * job->shape.held;
  ck_assert_int_ge(sent.bytes, bytes);
  ck_assert_int_le(sent.bytes, bytes + 200);
  sent = (struct sent){0};
}

static int exchange_levels(const struct job *job, int levels, int order) {
  const int64_t held = (int64_t)job->shape.held * levels;
  const int64_t wanted = (int64_t)job->shape.wanted * levels;
  const struct Xt_exchange call = {.num_arrays = FIELDS,
                                   .src_data = (const void *[]){job->src, job->src + held},
                                   .dst_data = (void *[]){job->dst, job->dst + wanted},
                                   .num_fields = FIELDS,
                                   .num_levels = levels,
                                   .level_order = order,
                                   .src_level_stride = job->shape.held * (int64_t)sizeof(double),
                                   .dst_level_stride = job->shape.wanted * (int64_t)sizeof(double)};
  return xt_redist_exchange(job->redist, &call, NULL);
}

static Xt_redist repeat_levels(const struct job *job) {
  return xt_redist_repeat_custom_new(job->redist, job->shape.held * (MPI_Aint)sizeof(double),
                                     job->shape.wanted * (MPI_Aint)sizeof(double), LEVELS,
                                     (int[]){0, 1, 2}, job->config);
}

static void for_each_shape(void (*test)(struct job *job)) {
  const struct shape shapes[] = {few_repeated, many_repeated, large};
  for (int i = 0; i < 3; i++) {
    struct job job = job_new(shapes[i], XT_TRANSPORT_PACKED);
    test(&job);
    job_free(&job);
  }
}

static void count_bytes(struct job *job) {
  plain_round(job);
  ck_assert_int_eq(sent.messages, job->shape.held < 1000 ? 1 : job->shape.held * 8 / (256 * 1024));
  expect_planes_sent(job, 1);
  exchange_levels(job, LEVELS, XT_LEVELS_SLOWEST);
  check(job, FIELDS * LEVELS, 1, 1);
  expect_planes_sent(job, FIELDS * LEVELS);
  exchange_levels(job, LEVELS, XT_LEVELS_FASTEST);
  check(job, FIELDS, LEVELS, 1);
  expect_planes_sent(job, FIELDS * LEVELS);
  for (int i = 0; i < 2; i++)
    xt_redist_accumulate(job->redist, 1, (const void *[]){job->src}, (void *[]){job->dst}, XT_SUM,
                         NULL);
  check(job, 1, 1, 2);
}

START_TEST(each_value_crosses_once_and_large_messages_in_chunks) { for_each_shape(count_bytes); }
END_TEST

static void derive_others(struct job *job) {
  Xt_redist levels = repeat_levels(job);
  const MPI_Aint level = (MPI_Aint)sizeof(double) * LEVELS;
  Xt_redist both = xt_redist_collection_static_custom_new(
      (Xt_redist[]){levels, levels}, FIELDS, (MPI_Aint[]){0, level * job->shape.held},
      (MPI_Aint[]){0, level * job->shape.wanted}, test_comm, job->config);
  sent = (struct sent){0};
  xt_redist_s_exchange1(both, job->src, job->dst);
  check(job, FIELDS * LEVELS, 1, 1);
  expect_planes_sent(job, FIELDS * LEVELS);
  xt_redist_delete(both);
  xt_redist_delete(levels);

  int size;
  MPI_Datatype type = xt_redist_get_send_MPI_Datatype(job->redist, rank_after());
  MPI_Type_size(type, &size);
  MPI_Type_free(&type);
  ck_assert_int_eq(size, job->shape.wanted * (int)sizeof(double));

  Xt_redist back = xt_redist_reverse(job->redist);
  double *sums = new_doubles(job->shape.held);
  for (int i = 0; i < job->shape.wanted; i++) job->dst[i] = i;
  xt_redist_accumulate(back, 1, (const void *[]){job->dst}, (void *[]){sums}, XT_SUM, NULL);
  for (int i = 0; i < job->shape.wanted; i++) sums[job->picks[i]] -= i;
  int wrong = 0;
  for (int i = 0; i < job->shape.held; i++) wrong += sums[i] != 0;
  ck_assert_int_eq(wrong, 0);
  free(sums);
  xt_redist_delete(back);
}

START_TEST(derived_redists_datatypes_and_reverses_hold) { for_each_shape(derive_others); }
END_TEST

START_TEST(a_collection_may_mix_members_with_and_without_repeats) {
  struct job jobs[] = {job_new(large, XT_TRANSPORT_PACKED),
                       job_new(few_repeated, XT_TRANSPORT_PACKED)};
  Xt_redist both = xt_redist_collection_custom_new((Xt_redist[]){jobs[0].redist, jobs[1].redist}, 2,
                                                   -1, test_comm, jobs[0].config);
  sent = (struct sent){0};
  xt_redist_s_exchange(both, 2, (const void *[]){jobs[0].src, jobs[1].src},
                       (void *[]){jobs[0].dst, jobs[1].dst});
  ck_assert_int_eq(sent.bytes, (int64_t)sizeof(double) * (large.held + few_repeated.held));
  xt_redist_delete(both);
  for (int i = 0; i < 2; i++) {
    check(&jobs[i], 1, 1, 1);
    job_free(&jobs[i]);
  }
}
END_TEST

/* Rank 0 wants datatypes for the redist itself, and then only for one made from it. */
START_TEST(the_ends_may_use_different_transports) {
  for (int from_the_start = 0; from_the_start < 2; from_the_start++) {
    const int transport = test_rank == 0 ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_PACKED;
    struct job job = job_new(many_repeated, from_the_start ? transport : XT_TRANSPORT_PACKED);
    plain_round(&job);
    xt_config_set_transport(job.config, transport);
    Xt_redist levels = repeat_levels(&job);
    xt_redist_s_exchange1(levels, job.src, job.dst);
    check(&job, LEVELS, 1, 1);
    xt_redist_delete(levels);
    job_free(&job);
  }
}
END_TEST

static void leave_the_library(struct job *job) {
  for (int away = 0; away < 2; away++) {
    Xt_request request = XT_REQUEST_NULL;
    if (test_rank % 2 == away || test_rank == 2)
      xt_redist_a_exchange1(job->redist, job->src, job->dst, &request);
    else
      xt_redist_s_exchange1(job->redist, job->src, job->dst);
    MPI_Barrier(test_comm);
    xt_request_wait(&request);
    check(job, 1, 1, 1);
  }
  begin_turn();
  for (int i = 0; i < 2; i++) xt_redist_put(job->redist, 1, (const void *[]){job->src}, NULL);
  end_turn();
  for (int i = 0; i < 2; i++) {
    xt_redist_get(job->redist, 1, (void *[]){job->dst}, NULL);
    check(job, 1, 1, 1);
  }
}

START_TEST(no_side_needs_the_other_to_call_again) { for_each_shape(leave_the_library); }
END_TEST

static void make_mistakes(struct job *job) {
  const bool is_concerned = test_rank == 0 || rank_before() == 0;
  const int statuses[] = {
      exchange_levels(job, test_rank == 0 ? 2 : LEVELS, XT_LEVELS_SLOWEST),
      exchange_levels(job, LEVELS, test_rank == 0 ? XT_LEVELS_FASTEST : XT_LEVELS_SLOWEST)};
  for (int i = 0; i < 2; i++) ck_assert_int_eq(statuses[i], is_concerned ? XT_ERR_MISMATCH : 0);
  const int status = xt_redist_s_exchange1(job->redist, test_rank == 0 ? NULL : job->src, job->dst);
  MPI_Barrier(test_comm);
  ck_assert_int_eq(status, test_rank == 0 ? XT_ERR_ARGUMENT : is_concerned ? XT_ERR_PEER : 0);
  ck_assert_int_eq(test_take_errors(), is_concerned ? 3 : 0);
  plain_round(job);
}

START_TEST(mistakes_are_refused_and_leave_the_ends_in_step) {
  test_catch_errors();
  for_each_shape(make_mistakes);
}
END_TEST

/* In place, since MPI could not call off a send straight from the array. */
static void lose_a_peer(struct job *job) {
  if (test_rank == 0) {
    xt_redist_delete(job->redist);
    job->redist = NULL;
  } else {
    const int status = xt_redist_s_exchange1(job->redist, job->dst, job->dst);
    const bool waits_for_it = rank_before() == 0 || job->shape.held > few_repeated.held;
    if (waits_for_it) ck_assert_int_eq(status, XT_ERR_PEER);
    ck_assert_int_eq(test_take_errors(), status != 0);
  }
  MPI_Barrier(test_comm);
}

START_TEST(a_peer_that_is_gone_is_given_up) {
  test_catch_errors();
  for_each_shape(lose_a_peer);
}
END_TEST

START_TEST(any_allocation_may_fail) {
  test_catch_errors();
  struct job job = job_new(few_repeated, XT_TRANSPORT_PACKED);
  Xt_redist original = job.redist;
  for (int count = 0, has_failed = 1; has_failed; count++) {
    test_heap.until_failure = test_rank == 0 ? count : -1;
    job.redist = xt_redist_p2p_custom_new(job.map, MPI_DOUBLE, job.config);
    int is_made = job.redist != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &is_made, 1, MPI_INT, MPI_LAND, test_comm);
    if (is_made && !exchange_levels(&job, LEVELS, XT_LEVELS_SLOWEST))
      check(&job, FIELDS * LEVELS, 1, 1);
    has_failed = test_heap.until_failure < 0;
    test_heap.until_failure = -1;
    MPI_Bcast(&has_failed, 1, MPI_INT, 0, test_comm);
    if (is_made) plain_round(&job);
    xt_redist_delete(job.redist);
    if (test_take_errors() > 0) ck_assert(has_failed);
  }
  job.redist = original;
  job_free(&job);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(each_value_crosses_once_and_large_messages_in_chunks,
                                        derived_redists_datatypes_and_reverses_hold,
                                        a_collection_may_mix_members_with_and_without_repeats,
                                        the_ends_may_use_different_transports,
                                        no_side_needs_the_other_to_call_again,
                                        mistakes_are_refused_and_leave_the_ends_in_step,
                                        a_peer_that_is_gone_is_given_up, any_allocation_may_fail)});
}
