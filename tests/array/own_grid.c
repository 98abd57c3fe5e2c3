#include "array/own_grid.h"

#include <stdlib.h>

int own_grid_points(const struct own_grid *grid) {
  return grid->sizes[0] * grid->sizes[1] * grid->sizes[2];
}

int own_grid_index(const struct own_grid *grid, const int *global) {
  return global[0] + grid->sizes[0] * (global[1] + grid->sizes[1] * global[2]);
}

int own_grid_box_at(const struct own_grid *grid, const int *global) {
  for (int d = 0; d < GRID_DIMS; d++)
    if (global[d] < 0 || global[d] >= grid->sizes[d]) return NO_BOX;
  return grid->box_of[own_grid_index(grid, global)];
}

static bool box_holds(const struct own_box *box, const int *global) {
  for (int d = 0; d < GRID_DIMS; d++)
    if (global[d] < box->start[d] || global[d] >= box->start[d] + box->extents[d]) return false;
  return true;
}

static void coordinates(const int *sizes, int index, int *global) {
  for (int d = 0; d < GRID_DIMS; index /= sizes[d++]) global[d] = index % sizes[d];
}

static void tabulate(struct own_grid *grid) {
  grid->box_of = malloc((size_t)own_grid_points(grid) * sizeof(int));
  for (int i = 0; i < own_grid_points(grid); i++) grid->box_of[i] = NO_BOX;
  for (int b = 0; b < grid->num_boxes; b++) {
    const struct own_box *box = &grid->boxes[b];
    for (int i = 0; i < box->extents[0] * box->extents[1] * box->extents[2]; i++) {
      int global[GRID_DIMS];
      coordinates(box->extents, i, global);
      for (int d = 0; d < GRID_DIMS; d++) global[d] += box->start[d];
      grid->box_of[own_grid_index(grid, global)] = b;
    }
  }
}

void own_grid_decompose(struct own_grid *grid) {
  static Xt_int starts[MAX_BOXES * GRID_DIMS];
  static int extents[MAX_BOXES * GRID_DIMS];
  int count = 0;
  for (const struct own_box *box = grid->boxes; box < grid->boxes + grid->num_boxes; box++) {
    if (box->rank != test_rank) continue;
    for (int d = 0; d < grid->ndims; d++) {
      starts[count * grid->ndims + d] = box->start[d];
      extents[count * grid->ndims + d] = box->extents[d];
    }
    count++;
  }
  const Xt_int sizes[] = {grid->sizes[0], grid->sizes[1], grid->sizes[2]};
  grid->decomp = xt_decomp_boxes_new(grid->ndims, sizes, count, starts, extents, test_comm);
  tabulate(grid);
}

static bool is_free(const struct own_grid *grid, const struct own_box *box) {
  for (const struct own_box *other = grid->boxes; other < grid->boxes + grid->num_boxes; other++) {
    bool meets = true;
    for (int d = 0; d < GRID_DIMS; d++)
      meets &= box->start[d] < other->start[d] + other->extents[d] &&
               other->start[d] < box->start[d] + box->extents[d];
    if (meets) return false;
  }
  return true;
}

/* Boxes grow from the points in random order, so that no cut need cross the grid. */
static void cover_with_boxes(struct own_grid *grid) {
  const int num_points = own_grid_points(grid);
  int *order = malloc((size_t)num_points * sizeof *order);
  for (int i = 0; i < num_points; i++) order[i] = i;
  if (test_random(2)) test_shuffle(order, num_points);
  grid->num_boxes = 0;
  for (int i = 0; i < num_points; i++) {
    struct own_box box = {test_random(test_size), .extents = {1, 1, 1}};
    coordinates(grid->sizes, order[i], box.start);
    bool is_taken = false;
    for (int b = 0; b < grid->num_boxes; b++) is_taken |= box_holds(&grid->boxes[b], box.start);
    if (is_taken) continue;
    for (int step = test_random(16); step > 0; step--) {
      const int d = test_random(grid->ndims);
      box.extents[d]++;
      if (box.start[d] + box.extents[d] > grid->sizes[d] || !is_free(grid, &box)) box.extents[d]--;
    }
    grid->boxes[grid->num_boxes++] = box;
  }
  free(order);
}

void own_grid_random(struct own_grid *grid) {
  cover_with_boxes(grid);
  const bool has_land = test_random(3);
  int kept = 0;
  for (int b = 0; b < grid->num_boxes; b++) {
    const int fate = has_land ? test_random(10) : 9;
    if (fate == 0) grid->boxes[b].extents[test_random(grid->ndims)] = 0;
    if (fate != 1 && fate != 2) grid->boxes[kept++] = grid->boxes[b];
  }
  grid->num_boxes = kept;
  own_grid_decompose(grid);
}

void own_grid_random_blocks(struct own_grid *grid) {
  int lengths[GRID_DIMS];
  int counts[GRID_DIMS];
  static int ranks[MAX_BOXES];
  for (int d = 0; d < GRID_DIMS; d++) {
    lengths[d] = 1 + test_random(grid->sizes[d]);
    counts[d] = (grid->sizes[d] - 1) / lengths[d] + 1;
  }
  grid->num_boxes = 0;
  for (int b = 0; b < counts[0] * counts[1] * counts[2]; b++) {
    ranks[b] = test_random(5) ? test_random(test_size) : XT_NO_RANK;
    if (ranks[b] == XT_NO_RANK) continue;
    struct own_box *box = &grid->boxes[grid->num_boxes++];
    box->rank = ranks[b];
    coordinates(counts, b, box->start);
    for (int d = 0; d < GRID_DIMS; d++) {
      box->start[d] *= lengths[d];
      const int rest = grid->sizes[d] - box->start[d];
      box->extents[d] = rest < lengths[d] ? rest : lengths[d];
    }
  }
  const Xt_int sizes[] = {grid->sizes[0], grid->sizes[1], grid->sizes[2]};
  grid->decomp = xt_decomp_blocks_new(grid->ndims, sizes, lengths, ranks, test_comm);
  tabulate(grid);
}

void own_grid_free(struct own_grid *grid) {
  xt_decomp_delete(grid->decomp);
  free(grid->box_of);
}

/* Splits an element's index into its block, its local coordinates and the rest. */
static int read_index(const struct Xt_layout_spec *spec, int index, int *local,
                      struct own_point *point) {
  int block = 0;
  int layer_stride = 1;
  int mask_stride = 1;
  for (int k = 0; k < spec->ndims; index /= spec->extents[k++]) {
    const int at = index % spec->extents[k];
    const int d = spec->dims[k];
    if (d == XT_DIM_EXTRA) {
      point->layer += at * layer_stride;
      layer_stride *= spec->extents[k];
      continue;
    }
    point->mask_index += at * mask_stride;
    mask_stride *= spec->extents[k];
    if (d == XT_DIM_BLOCKS)
      block = at;
    else
      local[d] = at - spec->lower[d] - spec->symmetric[d];
  }
  return block;
}

static struct own_point point_at(const struct own_array *array, const struct own_grid *grid,
                                 const int *own_boxes, int num_own, int index) {
  const struct Xt_layout_spec *spec = &array->spec;
  struct own_point point = {.box = NO_BOX};
  int local[GRID_DIMS] = {0};
  const int block = read_index(spec, index, local, &point);
  if (block >= num_own) return point;
  const struct own_box *box = &grid->boxes[own_boxes[block]];
  for (int d = 0; d < GRID_DIMS; d++)
    if (box->extents[d] == 0 || local[d] >= box->extents[d] + spec->upper[d]) return point;
  point.box = own_boxes[block];
  for (int d = 0; d < GRID_DIMS; d++) {
    point.global[d] = box->start[d] + local[d];
    if (local[d] < 0) point.beyond[d] = -local[d] - spec->symmetric[d];
    if (local[d] >= box->extents[d]) point.beyond[d] = local[d] - box->extents[d] + 1;
    point.is_ghost |= point.beyond[d] > 0;
  }
  point.is_interior = box_holds(box, point.global);
  return point;
}

void own_array_lay_out(struct own_array *array, const struct own_grid *grid) {
  static int own_boxes[MAX_BOXES];
  struct Xt_layout_spec *spec = &array->spec;
  int num_own = 0;
  int longest[GRID_DIMS] = {0};
  for (int b = 0; b < grid->num_boxes; b++)
    if (grid->boxes[b].rank == test_rank) own_boxes[num_own++] = b;
  /* Dealt blocks need room for a full one, which the library alone knows if that was left out. */
  Xt_layout bare = xt_layout_new(grid->decomp, array->type, NULL);
  xt_layout_get_allocated(bare, longest);
  xt_layout_delete(bare);

  struct Xt_layout_spec asked = *spec;
  array->size = array->num_layers = 1;
  for (int k = 0; k < spec->ndims; array->size *= spec->extents[k++]) {
    const int d = spec->dims[k];
    if (d == XT_DIM_EXTRA) array->num_layers *= spec->extents[k];
    if (d == XT_DIM_BLOCKS) spec->extents[k] += num_own;
    if (d >= 0)
      spec->extents[k] += spec->lower[d] + spec->symmetric[d] + longest[d] + spec->upper[d];
    if (asked.extents[k]) asked.extents[k] = spec->extents[k];
  }
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, test_random(XT_TRANSPORT_SHARED + 1));
  array->layout = xt_layout_array_new(grid->decomp, array->type, &asked, config);
  xt_config_delete(config);
  ck_assert_int_eq(xt_layout_get_size(array->layout), array->size);

  array->points = malloc(((size_t)array->size + 1) * sizeof *array->points);
  array->data = calloc((size_t)array->size + 1, sizeof(double));
  for (int i = 0; i < array->size; i++)
    array->points[i] = point_at(array, grid, own_boxes, num_own, i);
}

void own_array_random(struct own_array *array, const struct own_grid *grid) {
  struct Xt_layout_spec *spec = &array->spec;
  for (int d = 0; d < grid->ndims; d++) {
    spec->lower[d] = test_random(5 - grid->ndims);
    spec->upper[d] = test_random(5 - grid->ndims);
    spec->dims[spec->ndims++] = d;
  }
  for (int e = 0; e < array->num_extras; e++) spec->dims[spec->ndims++] = XT_DIM_EXTRA;
  spec->dims[spec->ndims++] = XT_DIM_BLOCKS;
  if (test_random(4)) test_shuffle(spec->dims, spec->ndims);
  for (int k = 0, e = 0; k < spec->ndims; k++) {
    const int padding = test_random(4) ? 0 : 1 + test_rank % 2;
    spec->extents[k] = spec->dims[k] == XT_DIM_EXTRA ? array->extras[e++] : padding;
  }
  own_array_lay_out(array, grid);
}

void own_array_free(struct own_array *array) {
  xt_layout_delete(array->layout);
  free(array->points);
  free(array->data);
}

double own_array_get(const struct own_array *array, int index) {
  if (array->type == MPI_DOUBLE) return ((const double *)array->data)[index];
  if (array->type == MPI_FLOAT) return ((const float *)array->data)[index];
  return ((const int *)array->data)[index];
}

void own_array_set(struct own_array *array, int index, double value) {
  if (array->type == MPI_DOUBLE) ((double *)array->data)[index] = value;
  if (array->type == MPI_FLOAT) ((float *)array->data)[index] = (float)value;
  if (array->type == MPI_INT) ((int *)array->data)[index] = (int)value;
}
