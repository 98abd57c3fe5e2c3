/* Accumulating exchanges on random maps, against a serial oracle. RANKS: 4 4/2 */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "kinds.h"

enum { MAX_RANKS = 4 };
enum style { SCATTERED, CONTIGUOUS, STRIDED, UNEVEN_RUNS, FEW_PLACES, SILENT, NUM_STYLES };

/* Every rank draws the whole graph, so that it can be its own oracle. */
struct graph {
  int points, levels;                                                     /* of each array */
  struct Xt_com_pos from[MAX_RANKS][MAX_RANKS], to[MAX_RANKS][MAX_RANKS]; /* [sender][receiver] */
  Xt_xmap xmap;
};

static struct Xt_com_pos draw_positions(enum style style, int count, int points, int rank) {
  int *positions = malloc(sizeof(int) * (size_t)(count + 1)), place = test_random(points);
  if (!positions) abort();
  for (int i = 0; i < count; i++) {
    if (style == SCATTERED || (style == UNEVEN_RUNS && test_random(9) == 0))
      place = test_random(points);
    else
      place = style == FEW_PLACES ? test_random(3) : (place + (style == STRIDED ? 3 : 1)) % points;
    positions[i] = place;
  }
  return (struct Xt_com_pos){positions, count, rank};
}

static void graph_new(struct graph *graph, int points, int levels) {
  *graph = (struct graph){.points = points, .levels = levels};
  struct Xt_com_pos incoming[MAX_RANKS];
  for (int sender = 0; sender < test_size; sender++) {
    for (int receiver = 0; receiver < test_size; receiver++) {
      enum style style = test_random(NUM_STYLES);
      int count = style == SILENT ? 0 : 1 + test_random(2 * points);
      graph->from[sender][receiver] = draw_positions(test_random(SILENT), count, points, receiver);
      graph->to[sender][receiver] = draw_positions(style, count, points, sender);
    }
    incoming[test_size - 1 - sender] = graph->to[sender][test_rank]; /* against the rank order */
  }
  graph->xmap = xt_xmap_intersection_pos_new(test_size, graph->from[test_rank], test_size, incoming,
                                             test_comm);
}

static void graph_delete(struct graph *graph) {
  xt_xmap_delete(graph->xmap);
  for (int sender = 0; sender < test_size; sender++)
    for (int receiver = 0; receiver < test_size; receiver++) {
      free(graph->from[sender][receiver].transfer_pos);
      free(graph->to[sender][receiver].transfer_pos);
    }
}

static Xt_redist redist_of(const struct graph *graph, const struct kind *kind) {
  Xt_redist plane = xt_redist_p2p_new(graph->xmap, kind->datatype);
  if (graph->levels == 1) return plane;
  const MPI_Aint extent = (MPI_Aint)graph->points * kind->extent;
  Xt_redist redist = xt_redist_repeat_new(plane, extent, extent, graph->levels, (int[]){0, 1, 2});
  xt_redist_delete(plane);
  return redist;
}

typedef void filler(int which, const struct kind *kind, void *array, int count, int seed);

/* By ascending sender, and in the map's order within each. */
static void accumulate_serially(const struct graph *graph, const struct kind *kind, int which,
                                filler *fill, void *wanted) {
  const int total = graph->points * graph->levels;
  unsigned char *source = array_new(kind, total);
  for (int sender = 0; sender < test_size; sender++) {
    fill(which, kind, source, total, sender);
    const struct Xt_com_pos *from = &graph->from[sender][test_rank],
                            *to = &graph->to[sender][test_rank];
    for (int plane = 0; plane < total; plane += graph->points)
      for (int i = 0; i < to->num_transfer_pos; i++)
        apply_serially(which, kind, element(kind, source, plane + from->transfer_pos[i]),
                       element(kind, wanted, plane + to->transfer_pos[i]), 1);
  }
  array_delete(source);
}

static void accumulate(Xt_redist redist, const void *source, void *target, Xt_op op,
                       bool blocking) {
  Xt_request request = XT_REQUEST_NULL;
  xt_redist_accumulate(redist, 1, &source, &target, op, blocking ? NULL : &request);
  xt_op_delete(op); /* the request keeps it alive */
  xt_request_wait(&request);
}

static void try_operator(const struct graph *graph, Xt_redist redist, const struct kind *kind,
                         int which, filler *fill, int runs) {
  const int total = graph->points * graph->levels;
  const bool in_place = test_random(3) == 0;
  const int seed = in_place ? test_rank : 99;
  unsigned char *source = array_new(kind, total), *got = array_new(kind, total);
  unsigned char *wanted = array_new(kind, total);
  fill(which, kind, source, total, test_rank);
  fill(which, kind, wanted, total, seed);
  accumulate_serially(graph, kind, which, fill, wanted);
  for (int run = 0; run < runs; run++) {
    const uint64_t own_draw = test_random_bits() >> 8 * test_rank;
    fill(which, kind, got, total, seed);
    if (runs > 1) usleep(own_draw & 0xfe);
    unsigned char *from = in_place ? got : source;
    unsigned char *to = got;
    if (which <= XT_OP_MAX) { /* a user's operator runs only on the host */
      const size_t bytes = (size_t)total * kind->extent + 2 * MARGIN;
      from = (unsigned char *)placed_source(from - MARGIN, bytes) + MARGIN;
      to = (unsigned char *)placed_target(to - MARGIN, bytes) + MARGIN;
    }
    accumulate(redist, from, to, operator_new(which, kind), own_draw & 1);
    fetch_placed();
    assert_same(kind, got, wanted, total);
  }
  array_delete(source);
  array_delete(got);
  array_delete(wanted);
}

START_TEST(every_kind_and_operator) {
  for (const struct kind *kind = kinds_new(); kind->extent; kind++) {
    struct graph graph;
    graph_new(&graph, 150, 1 + 2 * test_random(2));
    Xt_redist redist = redist_of(&graph, kind);
    for (int which = 0; which < NUM_OPERATORS; which++)
      if (operator_suits(which, kind)) try_operator(&graph, redist, kind, which, fill_for, 1);
    xt_redist_delete(redist);
    graph_delete(&graph);
  }
  kinds_delete();
}
END_TEST

/* Elements of 9 and 12 bytes do not divide a transport's buffers evenly. */
START_TEST(long_messages) {
  struct graph graph;
  if (test_size != 2) return;
  graph_new(&graph, 20000, 1);
  for (const struct kind *kind = kinds_new(); kind->extent; kind++) {
    if (kind->extent < 8 || kind->datatype == MPI_INT64_T) continue;
    Xt_redist redist = redist_of(&graph, kind);
    try_operator(&graph, redist, kind, kind->family == 'f' ? XT_OP_SUM : ORDERED, fill_for, 1);
    xt_redist_delete(redist);
  }
  kinds_delete();
  graph_delete(&graph);
}
END_TEST

/* Any other order of additions would round these otherwise. */
static void fill_reals(int which, const struct kind *kind, void *array, int count, int seed) {
  (void)which;
  (void)kind;
  for (int i = 0; i < count; i++)
    ((double *)array)[i] = ldexp(1.0 / (i + 3 + 7 * seed), (i + seed) % 20);
}

START_TEST(same_bits_whatever_the_timing) {
  const struct kind *doubles = kinds_new();
  struct graph graph;
  graph_new(&graph, 700, 3);
  Xt_redist redist = redist_of(&graph, doubles);
  try_operator(&graph, redist, doubles, XT_OP_SUM, fill_reals, 100);
  xt_redist_delete(redist);
  graph_delete(&graph);
  kinds_delete();
}
END_TEST

/* Each rank sends a double and two ints to the first point of every rank. */
START_TEST(members_of_different_types) {
  int zeros[2] = {0}, ints[2] = {test_rank, 1}, int_sums[2] = {0};
  struct Xt_com_pos peers[MAX_RANKS];
  for (int rank = 0; rank < test_size; rank++) peers[rank] = (struct Xt_com_pos){zeros, 1, rank};
  Xt_xmap xmap = xt_xmap_intersection_pos_new(test_size, peers, test_size, peers, test_comm);
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  Xt_redist members[] = {xt_redist_p2p_new(xmap, MPI_DOUBLE), xt_redist_p2p_new(xmap, pair)};
  Xt_redist both = xt_redist_collection_new(members, 2, -1, test_comm);
  double half = 0.5, sum = 0;
  xt_redist_accumulate(both, 2, (const void *[]){&half, ints}, (void *[]){&sum, int_sums}, XT_SUM,
                       NULL);
  ck_assert(sum == 0.5 * test_size && int_sums[1] == test_size);
  ck_assert_int_eq(int_sums[0], test_size * (test_size - 1) / 2);
  xt_redist_delete(both);
  xt_redist_delete(members[0]);
  xt_redist_delete(members[1]);
  xt_xmap_delete(xmap);
  MPI_Type_free(&pair);
}
END_TEST

/* Every rank sends one struct to the master, whose message so mixes two types within one array. */
START_TEST(one_datatype_of_several_types) {
  struct record {
    double reals[2];
    int ints[2];
  } mine[2] = {{{0.5, 1}, {test_rank, 1}}, {{2, 3}, {4, 5}}}, sums[2] = {0};
  MPI_Datatype one, two;
  MPI_Type_create_struct(2, (int[]){2, 2}, (MPI_Aint[]){0, offsetof(struct record, ints)},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &one);
  MPI_Type_contiguous(2, one, &two);
  MPI_Type_commit(&two);
  struct Xt_redist_msg peers[MAX_RANKS];
  for (int rank = 0; rank < test_size; rank++) peers[rank] = (struct Xt_redist_msg){rank, two};
  Xt_redist redist =
      xt_redist_single_array_base_new(1, test_rank ? 0 : test_size, peers, peers, test_comm);
  accumulate(redist, placed_source(mine, sizeof mine), placed_target(sums, sizeof sums), XT_SUM,
             true);
  fetch_placed();
  const int n = test_rank ? 0 : test_size;
  ck_assert(sums[0].reals[0] == 0.5 * n && sums[0].ints[0] == n * (n - 1) / 2);
  ck_assert(sums[1].reals[1] == 3 * n && sums[1].ints[1] == 5 * n);
  xt_redist_delete(redist);
  MPI_Type_free(&one);
  MPI_Type_free(&two);
}
END_TEST

static int subtract(const void *in, void *inout, int count, MPI_Datatype datatype, void *length) {
  (void)datatype;
  for (int i = 0; i < count * *(int *)length; i++) ((int *)inout)[i] -= ((const int *)in)[i];
  return 0;
}

/* A matrix goes to the next rank: transposed, and then as one element too large for the stack. */
START_TEST(transposes_and_large_elements) {
  enum { ROWS = 37, COLUMNS = 41, TOTAL = ROWS * COLUMNS };
  int straight[TOTAL], crossed[TOTAL], source[TOTAL], target[TOTAL], length = TOTAL;
  for (int i = 0; i < TOTAL; i++) {
    straight[i] = i;
    crossed[i] = i % COLUMNS * ROWS + i / COLUMNS;
    source[i] = 8 * i + test_rank;
    target[i] = -i;
  }
  MPI_Datatype matrix;
  MPI_Type_contiguous(TOTAL, MPI_INT, &matrix);
  const int next = (test_rank + 1) % test_size, previous = (test_rank + test_size - 1) % test_size;
  for (int whole = 0; whole < 2; whole++) {
    struct Xt_com_pos out = {straight, whole ? 1 : TOTAL, next},
                      in = {crossed, whole ? 1 : TOTAL, previous};
    Xt_xmap xmap = xt_xmap_intersection_pos_new(1, &out, 1, &in, test_comm);
    Xt_redist redist = xt_redist_p2p_new(xmap, whole ? matrix : MPI_INT);
    accumulate(redist, source, target, whole ? xt_op_new(subtract, 0, &length) : XT_SUM, true);
    xt_redist_delete(redist);
    xt_xmap_delete(xmap);
  }
  int wrong = 0;
  for (int i = 0; i < TOTAL; i++) wrong += target[crossed[i]] != 8 * i - 9 * crossed[i];
  ck_assert_int_eq(wrong, 0);
  MPI_Type_free(&matrix);
}
END_TEST

START_TEST(failures_hang_nobody) {
  const struct kind *doubles = kinds_new();
  for (int points = 10; points <= 10000; points *= 1000) {
    struct graph graph;
    graph_new(&graph, points, 1);
    Xt_redist redist = redist_of(&graph, doubles);
    const bool receives = xt_redist_get_num_recv_msg(redist) > 0, culprit = test_rank == 0;
    double *source = calloc((size_t)points, 2 * sizeof *source), *target = source + points;
    test_catch_errors();
    for (int blocking = 0; blocking < 2; blocking++) {
      accumulate(redist, source, target, xt_op_new(failing_function, 0, culprit ? &graph : NULL),
                 blocking);
      if (culprit && receives) test_expect_error("rank 0 ran an operator that failed with 42");
      ck_assert_int_eq(test_take_errors(), 0);
      accumulate(redist, source, target, culprit ? NULL : XT_SUM, blocking);
      if (culprit) test_expect_error("NULL for op");
      test_take_errors();
    }
    free(source);
    xt_set_error_handler(NULL, NULL);
    try_operator(&graph, redist, doubles, XT_OP_SUM, fill_for, 1);
    xt_redist_delete(redist);
    graph_delete(&graph);
  }
  kinds_delete();
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(every_kind_and_operator, long_messages,
                                        same_bits_whatever_the_timing, members_of_different_types,
                                        one_datatype_of_several_types,
                                        transposes_and_large_elements, failures_hang_nobody),
                         .sizes = SIZES(1, 2, 4),
                         .each_transport = true});
}
