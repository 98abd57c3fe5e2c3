/* Halos of mosaics against geometry (surface.h). A point starts with the value that belongs at its
 * position, times a factor just above 1 that names its tile. So the result shows both whether a
 * value is right, and which tile it came from.
 * RANKS: 13/2
 */
#include <stdlib.h>
#include <string.h>

#include "mosaic/surface.h"

enum { MAX_FIELDS = 3, UNWRITTEN = 1 << 30, MAX_BOXES = 4 * MAX_TILES };

static struct job {
  struct surface surface;
  Xt_mosaic mosaic;
  Xt_decomp decomp;
  struct Xt_mosaic_halo_spec spec;
  int border, levels, num_fields;
  bool symmetric;
  struct Xt_halo_field fields[MAX_FIELDS];
  double *arrays[MAX_FIELDS];
  /* For the scalar and for the pair, by place: a bit for each tile that holds a point there, and
   * one for each tile whose value has ended up there. */
  int holders[2][NUM_PLACES], winners[2][NUM_PLACES];
} job;

struct point {
  int field, tile, at[2];
  int beyond[2]; /* how far it lies outside what its block holds */
  int level;
  double *value;
};

static void for_each_point(void (*visit)(const struct point *)) {
  for (int f = 0; f < job.num_fields; f++)
    for (int block = 0; block < xt_decomp_get_num_blocks(job.decomp); block++) {
      Xt_int starts[3];
      int extents[3];
      int low[2];
      int counts[2];
      xt_decomp_get_local_extents(job.decomp, block, starts, extents);
      if (extents[0] * extents[1] == 0) continue;
      for (int d = 0; d < 2; d++) {
        low[d] = -(job.symmetric && job.fields[f].stagger[d]);
        counts[d] = extents[d] - low[d] + 2 * job.border;
      }
      for (int i = 0; i < counts[0] * counts[1] * extents[2] * job.levels; i++) {
        const int plane = i / counts[0] / counts[1];
        const int local[] = {i % counts[0] + low[0] - job.border,
                             i / counts[0] % counts[1] + low[1] - job.border, plane % extents[2],
                             plane / extents[2]};
        struct point point = {f, (int)starts[2] + local[2], .level = local[3]};
        point.value = job.arrays[f] + xt_layout_get_offset(job.fields[f].layout, block, local);
        for (int d = 0; d < 2; d++) {
          point.at[d] = (int)starts[d] + local[d];
          if (local[d] < low[d]) point.beyond[d] = low[d] - local[d];
          if (local[d] >= extents[d]) point.beyond[d] = local[d] - extents[d] + 1;
        }
        visit(&point);
      }
    }
}

static int depth(void) { return job.spec.depth ? job.spec.depth : job.border; }

/* The pose of a point, as seen from one of the four cells that it may touch. Returns the number of
 * dimensions in which that cell lies outside the tile, or -1 if it gives the point no value. */
static int locate(const struct point *point, int neighbour, struct pose *pose) {
  int cell[2];
  int offsets[2];
  int outside = 0;
  for (int d = 0; d < 2; d++) {
    const int next = neighbour >> d & 1;
    const int size = job.surface.sizes[point->tile][d];
    cell[d] = point->at[d] + next;
    offsets[d] = job.fields[point->field].stagger[d] - 2 * next;
    if (offsets[d] < -1 || cell[d] < -depth() || cell[d] >= size + depth()) return -1;
    outside += cell[d] < 0 || cell[d] >= size;
  }
  struct pose ways[2];
  bool is_open[2];
  for (int d = 0; d < 2; d++)
    is_open[d] = surface_walk(&job.surface, point->tile, cell, d, &ways[d]);
  if (!is_open[0] && !is_open[1]) return -1;
  int way = !is_open[0];
  if (is_open[0] && is_open[1] && memcmp(&ways[0], &ways[1], sizeof *ways) != 0) {
    if (job.spec.corners != XT_CORNERS_ALONG_X && job.spec.corners != XT_CORNERS_ALONG_Y) return -1;
    way = job.spec.corners == XT_CORNERS_ALONG_X;
  }
  *pose = surface_offset(&job.surface, ways[way], offsets);
  return outside;
}

static double truth(const struct point *point, const struct pose *pose) {
  const int value = point->field == 0 ? 1 + surface_place(pose)
                                      : surface_wind(&job.surface, pose, point->field - 1);
  return (job.spec.keep_signs ? abs(value) : value) * (1.0 + 32 * point->level);
}

static double tag_of(int tile) { return 1 + tile * 0x1p-20; }

static bool is_held(const struct point *point) { return !point->beyond[0] && !point->beyond[1]; }

static struct pose own_pose(const struct point *point) {
  struct pose pose;
  for (int neighbour = 0; locate(point, neighbour, &pose) != 0; neighbour++)
    if (neighbour == 3) ck_abort_msg("a block has a point outside its tile");
  return pose;
}

static void start_point(const struct point *point) {
  *point->value = UNWRITTEN;
  if (!is_held(point)) return;
  const struct pose pose = own_pose(point);
  *point->value = truth(point, &pose) * tag_of(point->tile);
  job.holders[point->field > 0][surface_place(&pose)] |= 1 << point->tile;
}

/* Whether the point has the value that a tile holds at this pose. */
static bool has_value_of(const struct point *point, const struct pose *pose) {
  const int place = surface_place(pose);
  const double tile = (*point->value / truth(point, pose) - 1) * 0x1p20;
  if (tile < 0 || tile >= MAX_TILES || tile != (int)tile) return false;
  const int bit = job.holders[point->field > 0][place] & 1 << (int)tile;
  job.winners[point->field > 0][place] |= bit;
  return bit;
}

static void check_point(const struct point *point) {
  const bool is_wanted =
      point->beyond[0] <= depth() && point->beyond[1] <= depth() &&
      !(job.spec.corners == XT_CORNERS_NONE && point->beyond[0] && point->beyond[1]);
  bool has_source = false;
  for (int outside = 0; is_wanted && !has_source && outside <= 2; outside++)
    for (int neighbour = 0; neighbour < 4; neighbour++) {
      struct pose pose;
      if (locate(point, neighbour, &pose) != outside) continue;
      if (point->field > 0 && surface_is_apex(&job.surface, &pose)) {
        if (is_held(point))
          ck_assert_double_eq(*point->value, truth(point, &pose) * tag_of(point->tile));
        return;
      }
      if (!job.holders[point->field > 0][surface_place(&pose)]) continue;
      has_source = true;
      if (has_value_of(point, &pose)) return;
    }
  if (has_source || *point->value != UNWRITTEN)
    ck_abort_msg("field %d has %g at %d, %d of tile %d, which has %s source", point->field,
                 *point->value, point->at[0], point->at[1], point->tile, has_source ? "a" : "no");
}

/* Up to four boxes a tile, on any ranks. Some may be left to nobody. */
static Xt_decomp random_boxes_new(bool has_land) {
  Xt_int starts[MAX_BOXES][3];
  int extents[MAX_BOXES][3];
  int count = 0;
  for (int tile = 0; tile < job.surface.num_tiles; tile++) {
    const int *size = job.surface.sizes[tile];
    int cuts[2];
    for (int d = 0; d < 2; d++) cuts[d] = test_random(size[d]);
    for (int part = 0; part < 4; part++) {
      const bool is_land = has_land && test_random(4) == 0;
      if (test_random(test_size) != test_rank || is_land) continue;
      for (int d = 0; d < 2; d++) {
        starts[count][d] = part >> d & 1 ? cuts[d] : 0;
        extents[count][d] = part >> d & 1 ? size[d] - cuts[d] : cuts[d];
      }
      starts[count][2] = tile;
      extents[count++][2] = 1;
    }
  }
  return xt_decomp_boxes_new(3, (Xt_int[]){MAX_CELLS, MAX_CELLS, job.surface.num_tiles}, count,
                             (Xt_int *)starts, (int *)extents, test_comm);
}

static void add_field(int sx, int sy, bool is_vector) {
  struct Xt_layout_spec spec = {4, .lower = {job.border, job.border},
                                .upper = {job.border, job.border},
                                .symmetric = {job.symmetric && sx, job.symmetric && sy}};
  test_shuffle(memcpy(spec.dims, (int[]){0, 1, 2, XT_DIM_EXTRA}, 4 * sizeof(int)), 4);
  for (int k = 0; k < 4; k++) spec.extents[k] = spec.dims[k] == XT_DIM_EXTRA ? job.levels : 0;
  Xt_layout layout = xt_layout_array_new(job.decomp, MPI_DOUBLE, &spec, NULL);
  job.arrays[job.num_fields] = calloc((size_t)xt_layout_get_size(layout) + 1, sizeof(double));
  job.fields[job.num_fields++] = (struct Xt_halo_field){layout, {sx, sy}, .is_vector = is_vector};
}

/* A scalar, and a pair on the A, B, C or D grid. */
static void add_fields(int grid) {
  job.border = test_random(4) ? test_random(4) : test_random(12);
  job.levels = 1 + test_random(2);
  job.symmetric = test_random(2);
  job.spec.depth = test_random(3) ? 0 : test_random(job.border + 1);
  job.spec.corners = test_random(4);
  job.spec.keep_signs = test_random(5) == 0;
  const int at_corners = test_random(2);
  const int sx = grid == 1 || grid == 2;
  const int sy = grid == 1 || grid == 3;
  add_field(at_corners, at_corners, false);
  add_field(sx, sy, true);
  add_field(sy, sx, true);
}

static double dot(double *const *a, double *const *b) {
  double sum = 0;
  for (int f = 0; f < job.num_fields; f++)
    for (int64_t i = 0; i < xt_layout_get_size(job.fields[f].layout); i++) sum += a[f][i] * b[f][i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  return sum;
}

static size_t field_bytes(int f) {
  return (size_t)xt_layout_get_size(job.fields[f].layout) * sizeof(double);
}

static void exchange(Xt_redist redist, double *const *sources, double *const *targets, Xt_op op) {
  const void *src[MAX_FIELDS];
  void *dst[MAX_FIELDS];
  for (int f = 0; f < job.num_fields; f++) {
    src[f] = placed_source(sources[f], field_bytes(f));
    dst[f] = placed_target(targets[f], field_bytes(f));
  }
  xt_redist_exchange(redist, &(struct Xt_exchange){job.num_fields, src, dst, .op = op}, NULL);
  fetch_placed();
}

static void check_reverse(Xt_redist halo) {
  enum { X, Y, HALO_X, REVERSE_Y, SETS };
  double *sets[SETS][MAX_FIELDS] = {{NULL}};
  for (unsigned s = 0; s < SETS; s++)
    for (int f = 0; f < job.num_fields; f++) {
      const unsigned size = (unsigned)xt_layout_get_size(job.fields[f].layout);
      const unsigned salt = 977U * (unsigned)(test_rank + 13 * f) + 5000 * s;
      sets[s][f] = calloc(size + 1, sizeof(double));
      for (unsigned i = 0; s <= Y && i < size; i++) sets[s][f][i] = (i + salt) * 2654435761U >> 25;
    }
  Xt_redist reverse = xt_redist_reverse(halo);
  exchange(halo, sets[X], sets[HALO_X], NULL);
  exchange(reverse, sets[Y], sets[REVERSE_Y], XT_SUM);
  ck_assert_double_eq(dot(sets[HALO_X], sets[Y]), dot(sets[X], sets[REVERSE_Y]));
  xt_redist_delete(reverse);
  for (int s = 0; s < SETS; s++)
    for (int f = 0; f < job.num_fields; f++) free(sets[s][f]);
}

static void free_job(void) {
  for (int f = 0; f < job.num_fields; f++) {
    free(job.arrays[f]);
    xt_layout_delete(job.fields[f].layout);
  }
  xt_decomp_delete(job.decomp);
  xt_mosaic_delete(job.mosaic);
  memset(&job, 0, sizeof job);
}

static void check_job(void) {
  Xt_redist halo = xt_mosaic_halo_new(job.mosaic, job.num_fields, job.fields, &job.spec);
  for_each_point(start_point);
  MPI_Allreduce(MPI_IN_PLACE, job.holders, 2 * NUM_PLACES, MPI_INT, MPI_BOR, test_comm);
  exchange(halo, job.arrays, job.arrays, NULL);
  for_each_point(check_point);
  MPI_Allreduce(MPI_IN_PLACE, job.winners, 2 * NUM_PLACES, MPI_INT, MPI_BOR, test_comm);
  for (int i = 0; i < 2 * NUM_PLACES; i++) {
    const int winners = job.winners[i % 2][i / 2];
    if (winners & (winners - 1))
      ck_abort_msg("field %d has the values of tiles %x at place %d", i % 2, winners, i / 2);
  }
  check_reverse(halo);
  xt_redist_delete(halo);
  free_job();
}

START_TEST(cubed_sphere) {
  test_seed((uint64_t)test_size);
  for (int grid = 0; grid < 4; grid++) {
    const int size = 1 + test_random(MAX_CELLS);
    surface_cube(&job.surface, size);
    job.mosaic = xt_mosaic_cubed_sphere_new(size);
    job.decomp = test_random(3) ? xt_mosaic_decomp_new(job.mosaic, test_comm)
                                : xt_decomp_new(3, (Xt_int[]){size, size, 6}, "block,block,block",
                                                NULL, test_comm);
    add_fields(grid);
    check_job();
  }
}
END_TEST

START_TEST(random_mosaics) {
  test_seed(100 + (uint64_t)test_size);
  for (int round = 0; round < (test_size == 1 ? 200 : test_size <= 3 ? 12 : 4); round++) {
    surface_random(&job.surface);
    job.mosaic = surface_mosaic_new(&job.surface);
    const int way = test_random(3);
    job.decomp = way ? random_boxes_new(way == 2) : xt_mosaic_decomp_new(job.mosaic, test_comm);
    add_fields(round % 4);
    check_job();
  }
}
END_TEST

/* The same halo in two independent ways, for a scalar on the corners and a pair on the C grid. */
START_TEST(a_contact_can_be_the_tripolar_fold) {
  const struct Xt_contact contacts[] = {
      {.edges = {XT_EDGE_EAST, XT_EDGE_WEST}},
      {.edges = {XT_EDGE_NORTH, XT_EDGE_NORTH}, .starts = {0, 5}, .length = 5, .reversed = 1}};
  const struct Xt_halo_spec fold = {.periodic = {1}, .fold = XT_FOLD_F_PIVOT, .seam = XT_SEAM_COPY};
  test_seed((uint64_t)test_size);
  job.mosaic = xt_mosaic_new(1, (int[]){10, 6}, 2, contacts);
  job.decomp = xt_mosaic_decomp_new(job.mosaic, test_comm);
  job.border = 3;
  job.levels = 2;
  add_field(1, 1, false);
  add_field(1, 0, true);
  add_field(0, 1, true);
  Xt_redist halos[] = {xt_mosaic_halo_new(job.mosaic, MAX_FIELDS, job.fields, NULL),
                       xt_halo_fields_new(MAX_FIELDS, job.fields, &fold)};
  const size_t size = (size_t)xt_layout_get_size(job.fields->layout);
  double *values = calloc(size * 2 * MAX_FIELDS + 1, sizeof *values);
  for (size_t way = 0; way < 2; way++) {
    double *first = values + way * MAX_FIELDS * size;
    void *arrays[] = {first, first + size, first + 2 * size};
    for (size_t i = 0; i < MAX_FIELDS * size; i++) first[i] = (double)(1 + i) * 16 + test_rank;
    xt_redist_s_exchange(halos[way], MAX_FIELDS, (const void **)arrays, arrays);
    xt_redist_delete(halos[way]);
  }
  for (size_t i = 0; i < MAX_FIELDS * size; i++)
    if (values[i] != values[MAX_FIELDS * size + i]) ck_abort_msg("element %zu differs", i);
  free(values);
  free_job();
}
END_TEST

START_TEST(ranks_get_equal_shares) {
  enum { SIZE = 96, CELLS = 6 * SIZE * SIZE };
  job.mosaic = xt_mosaic_cubed_sphere_new(SIZE);
  job.decomp = xt_mosaic_decomp_new(job.mosaic, test_comm);
  int64_t points = xt_decomp_get_num_points(job.decomp);
  ck_assert_int_le(llabs(points - CELLS / test_size), 2 * SIZE);
  if (test_size % 6 == 0) ck_assert_int_eq(xt_decomp_get_num_blocks(job.decomp), 1);
  MPI_Allreduce(MPI_IN_PLACE, &points, 1, MPI_INT64_T, MPI_SUM, test_comm);
  ck_assert_int_eq(points, CELLS);
  free_job();
}
END_TEST

static void refuse_contact(struct Xt_contact contact, const char *text) {
  const struct Xt_contact contacts[] = {{{0, 1}, .edges = {XT_EDGE_EAST, XT_EDGE_WEST}}, contact};
  ck_assert_ptr_null(xt_mosaic_new(2, (int[]){4, 3, 6, 3}, 2, contacts));
  test_expect_error(text);
}

static void refuse_halo(Xt_mosaic mosaic, int num_fields, const struct Xt_halo_field *fields,
                        const char *text) {
  ck_assert_ptr_null(xt_mosaic_halo_new(mosaic, num_fields, fields, NULL));
  test_expect_error(text);
}

START_TEST(mistakes) {
  if (test_size > 3) return;
  test_catch_errors();
  ck_assert_ptr_null(xt_mosaic_cubed_sphere_new(0));
  test_expect_error("0 by 0 cells for tile 0");
  refuse_contact((struct Xt_contact){.tiles = {1, 2}}, "2 for a contact's tile");
  refuse_contact((struct Xt_contact){.edges = {0, 4}}, "4 for a contact's edge");
  refuse_contact((struct Xt_contact){{0, 1}, .edges = {3, 3}}, "edges of 4 and of 6 cells");
  refuse_contact((struct Xt_contact){{0, 1}, {3, 3}, {1, 1}, .length = 4}, "cells are 0 to 3");
  refuse_contact((struct Xt_contact){{1, 0}, .edges = {0, 1}}, "a contact is given once");
  refuse_contact((struct Xt_contact){.edges = {3, 3}, .reversed = 1}, "one half of an edge");

  job.mosaic = xt_mosaic_cubed_sphere_new(4);
  job.decomp = xt_mosaic_decomp_new(job.mosaic, test_comm);
  job.border = job.levels = 1;
  add_field(1, 0, true);
  add_field(1, 0, true);
  add_field(0, 1, false);
  refuse_halo(job.mosaic, 1, job.fields, "no y component");
  refuse_halo(job.mosaic, 2, job.fields, "not those of an A, B, C or D grid");
  refuse_halo(job.mosaic, 1, job.fields + 2, "pass it in a pair");
  const struct Xt_halo_field plain = {.layout = job.fields->layout};
  refuse_halo(test_rank ? job.mosaic : NULL, 1, &plain, "NULL for the mosaic");
  ck_assert_ptr_null(xt_halo_new(plain.layout, NULL));
  test_expect_error("call xt_mosaic_halo_new");
  Xt_mosaic smaller = xt_mosaic_cubed_sphere_new(3);
  Xt_mosaic larger = xt_mosaic_cubed_sphere_new(5);
  refuse_halo(smaller, 1, &plain, "but that has 3 by 3 cells");
  refuse_halo(larger, 1, &plain, "must be x, y and the tile");
  if (test_size > 1) {
    ck_assert_ptr_null(xt_mosaic_decomp_new(test_rank ? smaller : larger, test_comm));
    test_expect_error("the first of 5 x 5");
  }
  Xt_layout bordered = xt_layout_new(job.decomp, MPI_DOUBLE, (int[]){1, 1, 1});
  refuse_halo(job.mosaic, 1, &(struct Xt_halo_field){.layout = bordered}, "border in dimension 2");
  xt_layout_delete(bordered);
  xt_mosaic_delete(smaller);
  xt_mosaic_delete(larger);
  free_job();
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(cubed_sphere, random_mosaics, a_contact_can_be_the_tripolar_fold,
                               ranks_get_equal_shares, mistakes),
                         SIZES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)});
}
