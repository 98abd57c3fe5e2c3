/* Maps from index lists, against the contract worked out naively.
 * RANKS: 8 */
#include <stdlib.h>
#include <string.h>

#include "xmap/messages.h"
#include "xmap/oracle.h"
#include "xmap/short_lists.h"

/* The lists of all ranks, and this rank's own as the library sees them. */
struct job {
  struct list lists[2][MAX_RANKS];
  Xt_idxlist own[2];
};

static void assert_unowned(struct moves moves, const int *unowned, int count, int dst_count) {
  bool *expected = calloc((size_t)dst_count + 1, sizeof *expected);
  for (int i = 0; i < moves.count; i++)
    if (moves.items[i].from < 0 && moves.items[i].to == test_rank)
      expected[moves.items[i].dst] = true;
  int at = 0, wrong = 0;
  for (int p = 0; p < dst_count; p++)
    if (expected[p]) wrong += at >= count || unowned[at++] != p;
  ck_assert_int_eq(wrong + count - at, 0);
  free(expected);
}

static void assert_owners(const struct job *job, struct moves moves, struct groups groups) {
  struct list wanted = job->lists[1][test_rank];
  int *ranks = calloc(2 * (size_t)wanted.count + 1, sizeof(int)), *positions = ranks + wanted.count;
  xt_xmap_find_owners(job->own[0], wanted.count, wanted.indices, ranks, positions, groups.comm);
  int wrong = 0;
  for (const struct move *move = moves.items; move < moves.items + moves.count; move++)
    if (move->to == test_rank)
      wrong +=
          ranks[move->dst] != rank_as_peer(groups, move->from) || positions[move->dst] != move->src;
  ck_assert_int_eq(wrong, 0);
  free(ranks);
}

/* Lists that the job has not made itself are vectors. Frees the job. */
static void check_job(struct job *job, struct groups groups) {
  for (int s = 0; s < 2; s++)
    if (!job->own[s])
      job->own[s] = xt_idxvec_new(job->lists[s][test_rank].indices, job->lists[s][test_rank].count);
  struct moves moves = expected_moves(job->lists[0], job->lists[1], groups);
  bool complete = true;
  for (int i = 0; i < moves.count; i++) complete &= moves.items[i].from >= 0;
  int count = job->lists[1][test_rank].count, num_unowned = 0;
  int *unowned = calloc((size_t)count + 1, sizeof *unowned);
  Xt_xmap xmap =
      complete ? (moves.count % 2 ? xt_xmap_dist_dir_new
                                  : xt_xmap_all2all_new)(job->own[0], job->own[1], groups.comm)
               : xt_xmap_partial_new(job->own[0], job->own[1], &num_unowned, unowned, groups.comm);
  assert_moves(xmap, moves, groups);
  assert_unowned(moves, unowned, num_unowned, count);
  if (moves.count % 4 == 0) assert_owners(job, moves, groups);
  xt_xmap_delete(xmap);
  free(unowned);
  free(moves.items);
  for (int s = 0; s < 2; s++) {
    xt_idxlist_delete(job->own[s]);
    for (int r = 0; r < test_size; r++) free(job->lists[s][r].indices);
  }
}

static void shuffle(struct list *list) {
  for (int i = 1; i < list->count; i++) {
    int j = test_random(i + 1);
    Xt_int kept = list->indices[i];
    list->indices[i] = list->indices[j];
    list->indices[j] = kept;
  }
}

/* Indices are `origin + k * scale`, for k from 0 to `range` - 1. */
struct space {
  Xt_int origin, scale;
  int range;
};

static struct Xt_stripe random_stripe(struct space space, int longest) {
  static const int strides[] = {1, 1, 1, 1, 1, -1, -1, 0, 2, -3, 4};
  int at = test_random(space.range), stride = strides[test_random(11)];
  int count = test_random(longest + 1);
  int room = stride == 0 ? count : (stride > 0 ? space.range - 1 - at : at) / abs(stride) + 1;
  return (struct Xt_stripe){space.origin + at * space.scale, stride * space.scale,
                            count < room ? count : room};
}

static void random_list(struct job *job, int side, int rank, struct space space) {
  enum { MOST = 300 };
  struct Xt_stripe stripes[MOST];
  int style = test_random(6), longest = style == 0 ? 2 : space.range / (1 + test_random(8));
  int count = test_random(style == 0 ? MOST : 6);
  struct list *list = &job->lists[side][rank];
  for (int i = 0; i < count; i++) {
    stripes[i] = random_stripe(space, longest);
    for (int k = 0; k < stripes[i].nstrides; k++)
      list_add(list, stripes[i].start + k * stripes[i].stride);
  }
  if (style == 1) shuffle(list);
  bool as_stripes = style != 1 && test_random(2);
  if (as_stripes && rank == test_rank) job->own[side] = xt_idxstripes_new(stripes, count);
}

static int rounds(int usual) {
  const char *factor = getenv("TEST_EFFORT");
  return factor ? usual * (int)strtol(factor, NULL, 10) : usual;
}

START_TEST(random_stripes_and_vectors) {
  for (int round = 0; round < rounds(60); round++) {
    test_seed((uint64_t)round);
    int range = 1 + test_random(round % 3 ? 1500 : 40);
    const struct space spaces[] = {{0, 1, range},
                                   {-range / 2, 1, range},
                                   {XT_INT_MAX - (range - 1), 1, range},
                                   {-XT_INT_MAX, 1, range},
                                   {7, INT64_C(1) << 32, range},
                                   {-XT_INT_MAX / 2, XT_INT_MAX / (range + 4), range}};
    struct space space = spaces[test_random(6)];
    struct groups groups = groups_new(round % 10 == 9);
    struct job job = {0};
    for (int r = 0; r < test_size; r++)
      for (int side = 0; side < 2; side++) random_list(&job, side, r, space);
    check_job(&job, groups);
    groups_free(&groups);
  }
}
END_TEST

/* Every rank's lists just fit its share of the short lists, or one rank's are an index too long. */
START_TEST(lists_at_the_limit_of_the_short_ones) {
  for (int round = 0; round < rounds(24); round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round % 4 == 3);
    struct job job = {0};
    const int too_long = round % 3 ? -1 : test_random(test_size);
    const int range = 1 + test_random(XTI_SHORT_LIST_WORDS / 2);
    const Xt_int scale = round % 5 ? 1 : XT_INT_MAX / range;
    for (int r = 0; r < test_size; r++) {
      const int count = XTI_SHORT_LIST_WORDS / test_size - (r != too_long);
      const int held = test_random(count + 1);
      for (int i = 0; i < count; i++)
        list_add(&job.lists[i >= held][r], (test_random(range) - range / 2) * scale);
    }
    check_job(&job, groups);
    groups_free(&groups);
  }
}
END_TEST

/* Rows are dealt to the ranks point by point; sometimes one is left out, or held twice. */
START_TEST(cyclic_sources) {
  enum { ROW = 1500, ROWS = 3 };
  for (int round = 0; round < rounds(12); round++) {
    test_seed((uint64_t)round);
    struct job job = {0};
    int flaw = test_random(5), sign = test_random(2) ? 1 : -1;
    for (int r = 0; r < test_size; r++) {
      int first = flaw == 0 && r == 2 ? 0 : r;
      for (int row = flaw == 1 && r == 1; row < ROWS; row++)
        for (int x = first; x < ROW; x += test_size)
          list_add(&job.lists[0][r], sign * (row * ROW + x));
      for (int part = test_random(3); part > 0; part--) {
        const int steps[] = {1, 1, 1, 0, 2, 2 * test_size};
        int step = steps[test_random(6)], at = test_random(ROW * ROWS);
        for (int n = test_random(2 * ROW); n > 0 && at < ROW * ROWS; n--, at += step)
          list_add(&job.lists[1][r], sign * at);
      }
    }
    check_job(&job, groups_new(false));
  }
}
END_TEST

enum { DIMS = 3 };

static void add_section(struct job *job, int side, int rank, const Xt_int *global,
                        const Xt_int *start, const int *size) {
  for (int z = 0; z < size[0]; z++)
    for (int y = 0; y < size[1]; y++)
      for (int x = 0; x < size[2]; x++)
        list_add(&job->lists[side][rank],
                 1 + ((start[0] + z) * global[1] + start[1] + y) * global[2] + start[2] + x);
  if (rank == test_rank) job->own[side] = xt_idxsection_new(1, DIMS, global, size, start);
}

/* Cuts the box at random among the ranks from `first` to `end` - 1. */
static void tile(struct job *job, int side, int first, int end, const Xt_int *global,
                 const Xt_int *start, const int *size) {
  if (end - first == 1) add_section(job, side, first, global, start, size);
  if (end - first <= 1) return;
  Xt_int rest_start[DIMS];
  int part[DIMS], d = test_random(DIMS), cut = test_random(size[d] + 1);
  int middle = first + 1 + test_random(end - first - 1);
  memcpy(rest_start, start, sizeof rest_start);
  memcpy(part, size, sizeof part);
  part[d] = cut;
  tile(job, side, first, middle, global, start, part);
  part[d] = size[d] - cut;
  rest_start[d] += part[d] ? cut : 0;
  tile(job, side, middle, end, global, rest_start, part);
}

START_TEST(random_sections) {
  for (int round = 0; round < rounds(30); round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round % 10 == 9);
    struct job job = {0};
    int whole[DIMS] = {1 + test_random(6), 1 + test_random(9), 1 + test_random(30)};
    Xt_int global[DIMS] = {whole[0], whole[1], whole[2]}, start[DIMS] = {0};
    for (int side = 0; side < 2; side++) {
      int style = test_random(6);
      if (side == 1 && round % 7 == 0) global[1] = whole[1] = 1 + test_random(9);
      if (style > 1) {
        tile(&job, side, 0, groups.split, global, (Xt_int[DIMS]){0}, whole);
        tile(&job, side, groups.split, test_size, global, (Xt_int[DIMS]){0}, whole);
      }
      for (int r = 0; style <= 1 && r < test_size; r++) {
        int size[DIMS];
        for (int d = 0; d < DIMS; d++) {
          size[d] = 1 + test_random(whole[d]);
          start[d] = test_random(whole[d] - size[d] + 1);
        }
        if (style == 0 || r > 0)
          add_section(&job, side, r, global, start, size);
        else
          random_list(&job, side, r, (struct space){1, 1, 200});
      }
    }
    check_job(&job, groups);
    groups_free(&groups);
  }
}
END_TEST

static Xt_int dense(int k) { return k; }
static Xt_int high_bits(int k) { return (Xt_int)k << 33; }
static Xt_int anywhere(int k) { return (Xt_int)(((uint64_t)k * 0x9e3779b97f4a7c15) | 1); }
static Xt_int clustered(int k) { return k % 50 ? k : XT_INT_MAX - k; }
static Xt_int thinning(int k) { return (Xt_int)k * k * k * k; }

/* Long enough for every pass of the sort, and for parcels that travel on their own. */
START_TEST(shuffled_ids) {
  Xt_int (*const ids[])(int) = {dense, high_bits, anywhere, clustered, thinning};
  enum { TOTAL = 40000 };
  test_seed(1);
  for (int kind = 0; kind < 5; kind++) {
    struct job job = {0};
    for (int k = 0; k < TOTAL; k++)
      for (int side = 0; side < 2; side++) {
        struct list *list = &job.lists[side][test_random(test_size)];
        list_add(list, ids[kind](k));
        if (side == 0 && kind % 3 == 0 && k % 2) list_add(list, -1);
      }
    for (int r = 0; r < test_size; r++) {
      shuffle(&job.lists[0][r]);
      shuffle(&job.lists[1][r]);
    }
    check_job(&job, groups_new(false));
  }
}
END_TEST

START_TEST(awkward_lists) {
  enum { N = 3000 };
  for (int kind = 0; kind < 5; kind++) {
    struct job job = {0};
    for (int r = 0; r < test_size; r++)
      for (int i = 0; i < N; i++) {
        Xt_int block = r * N + i, cyclic = i * test_size + r, turned = r * N + i % 60 * 50 + i / 60;
        /* Evenly spaced, if the arithmetic were to wrap. */
        Xt_int across = i < 20 ? XT_INT_MAX - 2 * (19 - i) : -XT_INT_MAX + 2 * (i - 20);
        const Xt_int src[] = {block, cyclic, block, turned, across};
        const Xt_int dst[] = {i / 2, block, cyclic, block, i % 2 ? XT_INT_MAX : -XT_INT_MAX};
        list_add(&job.lists[0][r], src[kind]);
        list_add(&job.lists[1][r], dst[kind]);
      }
    check_job(&job, groups_new(false));
  }
}
END_TEST

static int64_t total_size(Xt_xmap_iter iter) {
  int64_t total = 0;
  for (bool more = iter; more; more = xt_xmap_iterator_next(iter))
    total += xt_xmap_iterator_get_num_transfer_pos(iter);
  xt_xmap_iterator_delete(iter);
  return total;
}

static void check_huge(Xt_idxlist src, Xt_idxlist dst) {
  Xt_xmap xmap = xt_xmap_dist_dir_new(src, dst, test_comm);
  ck_assert_int_eq(total_size(xt_xmap_get_out_iterator(xmap)), xt_idxlist_get_num_indices(src));
  ck_assert_int_eq(total_size(xt_xmap_get_in_iterator(xmap)), xt_idxlist_get_num_indices(dst));
  struct xti_xmap_messages messages;
  xti_xmap_read(xmap, &messages);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < messages.count[direction]; i++)
      ck_assert_int_lt(messages.list[direction][i].positions->entries, 100);
  xti_xmap_messages_clear(&messages);
  xt_xmap_delete(xmap);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
}

START_TEST(a_billion_points_stay_a_few_words) {
  enum { N = 1000, BILLION = N * N * N };
  const Xt_int global[] = {(Xt_int)N * test_size, N, (Xt_int)N * test_size};
  int wide = N * test_size, thin = N / test_size;
  const Xt_int narrowed[] = {global[0], thin, global[2]};
  check_huge(
      xt_idxsection_new(0, 3, narrowed, (int[]){N, thin, wide}, (Xt_int[]){N * test_rank, 0, 0}),
      xt_idxsection_new(0, 3, narrowed, (int[]){wide, thin, N}, (Xt_int[]){0, 0, N * test_rank}));
  check_huge(xt_idxstripes_new(&(struct Xt_stripe){(Xt_int)BILLION * test_rank, 1, BILLION}, 1),
             xt_idxstripes_new(&(struct Xt_stripe){test_rank, test_size, BILLION}, 1));
  check_huge(xt_idxstripes_new(&(struct Xt_stripe){test_rank, test_size, BILLION}, 1),
             xt_idxstripes_new(&(struct Xt_stripe){(Xt_int)BILLION * test_rank, 1, BILLION}, 1));
}
END_TEST

START_TEST(every_builder_gives_the_same) {
  typedef Xt_xmap builder(Xt_idxlist, Xt_idxlist, MPI_Comm, Xt_config);
  builder *const builders[] = {xt_xmap_dist_dir_custom_new, xt_xmap_all2all_custom_new,
                               xt_xmap_dist_dir_intracomm_custom_new};
  Xt_config config = xt_config_new();
  Xt_idxlist list = xt_idxvec_new((Xt_int[]){4711}, 1);
  test_seed(1);
  for (int kind = 0; kind < 6; kind++) {
    struct groups groups = groups_new(kind > 3);
    struct moves moves = {0};
    for (int r = 0; r < test_size; r++)
      moves_add(&moves, (struct move){r < groups.split ? groups.split : 0, 0, r, 0});
    Xt_xmap xmap =
        kind < 3        ? builders[kind](list, list, test_comm, config)
        : !groups.split ? xt_xmap_dist_dir_intracomm_new(list, list, test_comm)
        : kind == 4
            ? xt_xmap_dist_dir_intercomm_new(list, list, groups.comm, MPI_COMM_SELF)
            : xt_xmap_dist_dir_intercomm_custom_new(list, list, groups.comm, MPI_COMM_SELF, config);
    int relation;
    MPI_Comm_compare(xt_xmap_get_communicator(xmap), groups.comm, &relation);
    ck_assert_int_eq(relation, MPI_CONGRUENT);
    Xt_xmap copy = xt_xmap_copy(xmap);
    xt_xmap_delete(xmap);
    groups_free(&groups);
    assert_moves(copy, moves, groups);
    xt_xmap_delete(copy);
    free(moves.items);
  }
  xt_idxlist_delete(list);
  xt_config_delete(config);
}
END_TEST

START_TEST(mistakes_of_one_rank_reach_all) {
  test_catch_errors();
  bool wrong = test_rank == test_size - 1;
  Xt_idxlist good = xt_idxvec_new((Xt_int[]){3}, 1), bad = xt_idxvec_new((Xt_int[]){3, 4711}, 2);
  char text[100];
  snprintf(text, sizeof text,
           "xt_xmap_dist_dir_new: rank %d wants index 4711 (position 1), which no rank holds",
           test_size - 1);
  assert_refused(xt_xmap_dist_dir_new(good, wrong ? bad : good, test_comm), text);
  assert_refused(xt_xmap_all2all_new(wrong ? NULL : good, good, test_comm), "NULL for src_idxlist");
  assert_refused(xt_xmap_dist_dir_new(good, good, MPI_COMM_NULL), "MPI_COMM_NULL");
  assert_refused(xt_xmap_dist_dir_intercomm_new(good, good, test_comm, test_comm),
                 "needs an intercommunicator");
  ck_assert_int_ne(xt_xmap_find_owners(good, wrong ? -2 : 0, NULL, NULL, NULL, test_comm), 0);
  test_expect_error("-2");

  Xt_idxlist half =
      xt_idxsection_new(0, 2, (Xt_int[]){4, 8}, (int[]){4, 1}, (Xt_int[]){0, test_rank});
  Xt_idxlist beyond = xt_idxsection_new(0, 2, (Xt_int[]){5, 8}, (int[]){5, 1}, (Xt_int[]){0, 0});
  assert_refused(xt_xmap_dist_dir_new(half, wrong ? beyond : half, test_comm), "32 (position 4)");
  xt_idxlist_delete(half);
  xt_idxlist_delete(beyond);
  xt_idxlist_delete(good);
  xt_idxlist_delete(bad);

  ck_assert_int_eq(xt_xmap_get_num_sources(NULL), -1);
  test_expect_error("NULL for xmap");
  ck_assert_int_eq(xt_xmap_iterator_get_rank(NULL), -1);
  test_expect_error("NULL for iter");
  ck_assert_int_eq(xt_xmap_delete(NULL) + xt_xmap_iterator_delete(NULL), 0);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(random_stripes_and_vectors, random_sections, cyclic_sources,
                               lists_at_the_limit_of_the_short_ones, shuffled_ids, awkward_lists,
                               a_billion_points_stay_a_few_words, every_builder_gives_the_same,
                               mistakes_of_one_rank_reach_all),
                         SIZES(1, 2, 3, 5, 8)});
}
