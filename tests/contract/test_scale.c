/* What a halo costs a rank as the job grows, and structure that must stay small. On 128 ranks,
 * which make check-slow uses, it adds a third size. RANKS: 32/4 */
#include <stdlib.h>

#include "comm/comm.h"
#include "ring.h"
#include "support/heap.h"

struct cost {
  int64_t messages, bytes, collectives, peak;
};

static struct cost cost;

static void count_message(int count, MPI_Datatype type, int rank) {
  int size;
  MPI_Type_size(type, &size);
  if (rank != MPI_PROC_NULL) {
    cost.messages++;
    cost.bytes += (int64_t)count * size;
  }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COUNTED_SEND(name)                                                                         \
  int MPI_##name(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, \
                 MPI_Request *request) {                                                           \
    if (tag == XTI_TAG_REDUCE) /* one reduction, which starts with the neighbouring rank */        \
      cost.collectives += rank == (test_rank ^ 1);                                                 \
    else                                                                                           \
      count_message(count, type, rank);                                                            \
    return PMPI_##name(data, count, type, rank, tag, comm, request);                               \
  }

#define COUNTED_COLLECTIVE(name, parameters, arguments)                                            \
  int MPI_##name parameters {                                                                      \
    cost.collectives++;                                                                            \
    return PMPI_##name arguments;                                                                  \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

COUNTED_SEND(Isend)
COUNTED_SEND(Issend)
COUNTED_SEND(Send_init) /* a first exchange starts each once */

int MPI_Send(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm) {
  count_message(count, type, rank);
  return PMPI_Send(data, count, type, rank, tag, comm);
}

/* clang-format off */
COUNTED_COLLECTIVE(Barrier, (MPI_Comm a), (a))
COUNTED_COLLECTIVE(Comm_dup, (MPI_Comm a, MPI_Comm *b), (a, b))
COUNTED_COLLECTIVE(Comm_split_type, (MPI_Comm a, int b, int c, MPI_Info d, MPI_Comm *e),
                   (a, b, c, d, e))
COUNTED_COLLECTIVE(Bcast, (void *a, int b, MPI_Datatype c, int d, MPI_Comm e), (a, b, c, d, e))
COUNTED_COLLECTIVE(Allreduce, (const void *a, void *b, int c, MPI_Datatype d, MPI_Op e, MPI_Comm f),
                   (a, b, c, d, e, f))
COUNTED_COLLECTIVE(Iallreduce, (const void *a, void *b, int c, MPI_Datatype d, MPI_Op e, MPI_Comm f,
                                MPI_Request *g), (a, b, c, d, e, f, g))
COUNTED_COLLECTIVE(Alltoall, (const void *a, int b, MPI_Datatype c, void *d, int e, MPI_Datatype f,
                              MPI_Comm g), (a, b, c, d, e, f, g))
/* clang-format on */

static void start_counting(void) {
  cost = (struct cost){.peak = -test_heap.in_use};
  test_heap.peak = test_heap.in_use;
}

static struct cost highest_cost(void) {
  struct cost highest;
  cost.peak += test_heap.peak;
  PMPI_Allreduce(&cost, &highest, 4, MPI_INT64_T, MPI_MAX, test_comm);
  return highest;
}

enum { NX = 48, NY = 40, PITCH = NX + 2, ROOM = PITCH * (NY + 2), LEVELS = 10 };

/* A doubly periodic grid with a block for each rank. */
static int grid[2];

static Xt_int index_at(int place) {
  Xt_int width = grid[0] * NX, height = grid[1] * NY;
  Xt_int x = (test_rank % grid[0] * NX + place % PITCH - 1 + width) % width;
  return (test_rank / grid[0] * NY + place / PITCH - 1 + height) % height * width + x;
}

static bool is_border(int place) {
  return place % PITCH == 0 || place % PITCH == NX + 1 || place < PITCH || place >= ROOM - PITCH;
}

static Xt_redist halo_from_lists(void) {
  static Xt_int indices[2][ROOM];
  static int offsets[2][ROOM];
  int counts[2] = {0, 0};
  for (int place = 0; place < ROOM; place++) {
    int side = is_border(place);
    indices[side][counts[side]] = index_at(place);
    offsets[side][counts[side]++] = place;
  }
  Xt_idxlist src = xt_idxvec_new(indices[0], counts[0]), dst = xt_idxvec_new(indices[1], counts[1]);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  Xt_redist halo = xt_redist_p2p_off_new(map, offsets[0], offsets[1], MPI_DOUBLE);
  xt_xmap_delete(map);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return halo;
}

static Xt_redist halo_from_a_decomposition(void) {
  Xt_decomp decomp =
      xt_decomp_new(2, (Xt_int[]){grid[0] * NX, grid[1] * NY}, "block,block", grid, test_comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1});
  Xt_redist halo = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1, 1}});
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
  return halo;
}

static double value_at(int place, int level) { return (double)(index_at(place) * LEVELS + level); }

/* However many levels: one message for each peer that shares no memory, and nothing else. */
static struct cost check_exchange(Xt_redist halo) {
  static double field[LEVELS * ROOM];
  for (int i = 0; i < LEVELS * ROOM; i++)
    field[i] = is_border(i % ROOM) ? -1 : value_at(i % ROOM, i / ROOM);
  struct Xt_exchange call = {1, (const void *[]){field}, (void *[]){field}, .num_levels = LEVELS};
  call.src_level_stride = call.dst_level_stride = 8 * ROOM;
  start_counting();
  xt_redist_exchange(halo, &call, NULL);
  int wrong = 0;
  for (int i = 0; i < LEVELS * ROOM; i++) wrong += field[i] != value_at(i % ROOM, i / ROOM);
  struct cost expected = {0};
  struct Xt_msg_info info;
  for (int i = 0; i < xt_redist_get_num_send_msg(halo); i++)
    if (!xt_redist_get_send_msg(halo, i, &info) && info.transport != XT_TRANSPORT_SHARED) {
      expected.messages++;
      expected.bytes += LEVELS * info.bytes;
    }
  ck_assert(wrong == 0 && cost.collectives == 0 && expected.messages <= 8);
  ck_assert(cost.messages == expected.messages && cost.bytes == expected.bytes);
  return highest_cost();
}

static void print_cost(const char *what, struct cost highest) {
  if (test_rank > 0) return;
  printf("%3d ranks, %-13s: %3" PRId64 " messages, %6" PRId64 " bytes, %2" PRId64
         " collectives, %6" PRId64 " bytes of heap at the peak\n",
         test_size, what, highest.messages, highest.bytes, highest.collectives, highest.peak);
}

START_TEST(a_halo_costs_no_more_on_more_ranks) {
  static struct cost on_eight[2];
  const int rounds = 31 - __builtin_clz((unsigned)test_size);
  if (test_size < 8) return;
  grid[0] = grid[1] = 0;
  MPI_Dims_create(test_size, 2, grid);
  start_counting();
  xt_redist_delete(xt_redist_single_array_base_new(0, 0, NULL, NULL, test_comm));
  print_cost("first meeting", highest_cost());
  for (int from_lists = 0; from_lists < 2; from_lists++) {
    start_counting();
    Xt_redist halo = from_lists ? halo_from_lists() : halo_from_a_decomposition();
    struct cost now = highest_cost(), *base = &on_eight[from_lists];
    print_cost(from_lists ? "from lists" : "decomposition", now);
    print_cost("its exchange", check_exchange(halo));
    xt_redist_delete(halo);
    if (test_size == 8) *base = now;
    if (test_rank > 0) continue;
    ck_assert_int_eq(now.collectives, base->collectives);
    ck_assert_int_le(now.messages, 3 * 8 + (from_lists ? 7 * rounds + 4 : 0));
    ck_assert_int_le(now.bytes, base->bytes * (from_lists ? rounds : 2));
    ck_assert_int_le(now.peak, 2 * base->peak);
  }
}
END_TEST

/* Slabs of a cube of a billion points go to slabs along another axis. */
START_TEST(a_billion_points_stay_a_few_words) {
  if (test_size != 2) return;
  const Xt_int global[] = {1000, 1000, 2000};
  const int first = 500 * test_rank;
  start_counting();
  Xt_idxlist src =
      xt_idxsection_new(0, 3, global, (int[]){500, 1000, 2000}, (Xt_int[]){first, 0, 0});
  Xt_idxlist dst =
      xt_idxsection_new(0, 3, global, (int[]){1000, 500, 2000}, (Xt_int[]){0, first, 0});
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  Xt_redist levels = xt_redist_repeat_new(redist, 8000000000, 8000000000, 3, (int[]){0, 1, 2});
  struct cost highest = highest_cost();
  struct Xt_msg_info info;
  xt_redist_get_recv_msg(levels, 1, &info);
  ck_assert_int_eq(info.bytes, 3 * INT64_C(4000000000));
  ck_assert(highest.peak < 50000 && highest.bytes < 10000);
  print_cost("10^9 points", highest);
  xt_redist_delete(levels);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
}
END_TEST

/* Each rank sends POINTS points and receives as many, from flat lists. */
static int64_t bytes_kept_by_redist(bool scattered) {
  enum { POINTS = 200000 };
  static int order[2 * POINTS];
  static Xt_int ids[POINTS];
  const int64_t before = test_heap.in_use;
  Xt_idxlist lists[2];
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < 2 * POINTS; i++) order[i] = side ? i % 500 * 800 + i / 500 : i;
    if (scattered) test_shuffle(order, 2 * POINTS);
    for (int i = 0; i < POINTS; i++) ids[i] = order[test_rank * POINTS + i];
    lists[side] = xt_idxvec_new(ids, POINTS);
  }
  Xt_xmap map = xt_xmap_dist_dir_new(lists[0], lists[1], test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  xt_xmap_delete(map);
  xt_idxlist_delete(lists[0]);
  xt_idxlist_delete(lists[1]);
  const int64_t kept = test_heap.in_use - before;
  if (test_rank == 0)
    printf("%d %s points: %" PRId64 " bytes kept\n", POINTS, scattered ? "scattered" : "transposed",
           kept);
  xt_redist_delete(redist);
  return scattered ? kept - 8 * POINTS : kept;
}

START_TEST(a_redist_keeps_eight_bytes_a_scattered_point_and_none_for_structure) {
  if (test_size != 2) return;
  ck_assert_int_lt(bytes_kept_by_redist(false), 20000);
  ck_assert_int_lt(bytes_kept_by_redist(true), 20000);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){
                       TESTS(a_halo_costs_no_more_on_more_ranks, a_billion_points_stay_a_few_words,
                             a_redist_keeps_eight_bytes_a_scattered_point_and_none_for_structure),
                       SIZES(2, 8, 32, 128)});
}
