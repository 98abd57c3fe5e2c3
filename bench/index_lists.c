/* The queries of index lists, on 90,000 points. It uses only names that
 * YAXT has too: with -DWITH_YAXT it compiles against that. */
#ifdef WITH_YAXT
#include <yaxt.h>
#else
#include <crosstide.h>
#endif
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { SIDE = 300, COUNT = SIDE * SIDE, GRID = 2 * SIDE, SHIFT = SIDE / 3 };
enum kind { SHUFFLED, SPARSE, STRIPES, SECTION, KINDS };
static const char *const kind_names[KINDS] = {"shuffled", "sparse", "stripes", "section"};

/* Every kind holds the same box of a grid; a second box is shifted along both axes. */
static enum kind kind;
static Xt_int spacing;
static Xt_int vectors[2][COUNT], queries[COUNT], index_results[COUNT];
static struct Xt_stripe rows[2][SIDE];
static int shuffled[COUNT], results[COUNT];
static Xt_idxlist lists[2];

static Xt_int index_of(int box, int point) {
  return spacing * ((point / SIDE + box * SHIFT) * GRID + point % SIDE + box * SHIFT);
}

static void choose(enum kind chosen) {
  kind = chosen;
  spacing = kind == SPARSE ? 1000003 : 1;
  for (int i = 0; i < COUNT; i++) {
    for (int box = 0; box < 2; box++) vectors[box][i] = index_of(box, shuffled[i]);
    queries[i] = index_of(1, shuffled[COUNT - 1 - i]);
  }
  for (int box = 0; box < 2; box++)
    for (int y = 0; y < SIDE; y++)
      rows[box][y] = (struct Xt_stripe){index_of(box, y * SIDE), spacing, SIDE};
}

static Xt_idxlist make_list(int box) {
  if (kind == STRIPES) return xt_idxstripes_new(rows[box], SIDE);
  if (kind != SECTION) return xt_idxvec_new(vectors[box], COUNT);
  return xt_idxsection_new(0, 2, (Xt_int[]){GRID, GRID}, (int[]){SIDE, SIDE},
                           (Xt_int[]){box * SHIFT, box * SHIFT});
}

static void delete_lists(void) {
  for (int box = 0; box < 2; box++)
    if (lists[box]) xt_idxlist_delete(lists[box]);
}

/* Models query a list about once, so each sample starts with lists that have cached nothing. */
static void renew_lists(void *unused) {
  (void)unused;
  delete_lists();
  for (int box = 0; box < 2; box++) lists[box] = make_list(box);
}

enum { COMMON = (SIDE - SHIFT) * (SIDE - SHIFT) };

static void create(void) { xt_idxlist_delete(make_list(0)); }

static void get_indices(void) {
  xt_idxlist_get_indices(lists[0], index_results);
  require(index_results[COUNT - 1] ==
              (kind < STRIPES ? vectors[0][COUNT - 1] : index_of(0, COUNT - 1)),
          "get_indices");
}

static void get_stripes(void) {
  struct Xt_stripe *stripes;
  int count;
  xt_idxlist_get_index_stripes(lists[0], &stripes, &count);
  require(count >= SIDE, "get_index_stripes");
  free(stripes);
}

static void indices_at(void) {
  require(xt_idxlist_get_indices_at_positions(lists[0], shuffled, COUNT, index_results, -1) == 0,
          "get_indices_at_positions");
}

static void positions_of(void) {
  require(xt_idxlist_get_positions_of_indices(lists[0], queries, COUNT, results, 1) ==
              COUNT - COMMON,
          "get_positions_of_indices");
}

static void one_by_one(void) {
  int missing = 0;
  for (int i = 0; i < COUNT; i++)
    missing += xt_idxlist_get_position_of_index(lists[0], queries[i], results);
  require(missing == COUNT - COMMON, "get_position_of_index");
}

static void extents_of(void) {
  struct Xt_pos_ext *extents;
  int count;
  require(xt_idxlist_get_pos_exts_of_index_stripes(lists[0], SIDE / 30, rows[0], &count, &extents,
                                                   1) == 0,
          "get_pos_exts_of_index_stripes");
  free(extents);
}

static void bounding_box(void) {
  struct Xt_bounds bounds[2];
  xt_idxlist_get_bounding_box(lists[0], 2, (Xt_int[]){GRID, GRID * spacing}, 0, bounds);
  require(bounds[0].size == SIDE && bounds[1].size == (SIDE - 1) * spacing + 1, "get_bounding_box");
}

static void intersect(Xt_idxlist dst) {
  Xt_idxlist common = xt_idxlist_get_intersection(lists[0], dst);
  require(xt_idxlist_get_num_indices(common) == COMMON, "get_intersection");
  xt_idxlist_delete(common);
}

static void intersect_alike(void) { intersect(lists[1]); }

static void intersect_vector(void) {
  Xt_idxlist vector = xt_idxvec_new(queries, COUNT);
  intersect(vector);
  xt_idxlist_delete(vector);
}

struct query {
  const char *name;
  void (*run)(void);
};

static void run_query(void *query) { ((struct query *)query)->run(); }

int main(int argc, char **argv) {
  static struct query all[] = {{"create and delete", create},
                               {"indices", get_indices},
                               {"stripes", get_stripes},
                               {"indices at positions", indices_at},
                               {"positions of indices", positions_of},
                               {"positions, one by one", one_by_one},
                               {"extents of 10 rows", extents_of},
                               {"bounding box", bounding_box},
                               {"intersection, alike", intersect_alike},
                               {"intersection, vector", intersect_vector}};
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  uint64_t random = 1;
  for (int i = 0; i < COUNT; i++) {
    random = random * 6364136223846793005U + 1;
    int other = (int)((random >> 33) % (uint64_t)(i + 1));
    shuffled[i] = shuffled[other];
    shuffled[other] = i;
  }
  for (enum kind k = 0; k < KINDS; k++) {
    choose(k);
    for (size_t q = 0; q < sizeof all / sizeof *all; q++) {
      struct contender timed = {all[q].name, run_query, renew_lists, &all[q], 0};
      time_contenders(&timed, 1, 1, 0.04);
      if (rank == 0)
        printf("%-9s %-22s %10.3f us\n", kind_names[k], timed.name, 1e6 * timed.seconds);
    }
  }
  delete_lists();
  xt_finalize();
  return MPI_Finalize();
}
