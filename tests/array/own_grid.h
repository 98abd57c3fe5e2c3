/* Grids cut into a model's own boxes and arrays declared in a model's own way, at random, each with
 * a naive table of what lies where. */
#ifndef TESTS_ARRAY_OWN_GRID_H
#define TESTS_ARRAY_OWN_GRID_H

#include "support/harness.h"

/* Dimensions that a grid does not have are one point long. */
enum { GRID_DIMS = 3, MAX_BOXES = 1024, NO_BOX = -1 };

struct own_box {
  int rank;
  int start[GRID_DIMS], extents[GRID_DIMS];
};

struct own_grid {
  int ndims, sizes[GRID_DIMS];
  int num_boxes;
  struct own_box boxes[MAX_BOXES]; /* of all ranks */
  int *box_of;                     /* for each point, x fastest */
  Xt_decomp decomp;
};

/* Each follows `ndims` and `sizes`. The first cuts boxes of any shape, some empty and some left
 * out; the second deals blocks of one size. */
void own_grid_random(struct own_grid *grid);
void own_grid_random_blocks(struct own_grid *grid);
/* For boxes that the caller has listed. */
void own_grid_decompose(struct own_grid *grid);
void own_grid_free(struct own_grid *grid);

int own_grid_points(const struct own_grid *grid);
int own_grid_index(const struct own_grid *grid, const int *global);
/* NO_BOX on land and beyond the grid. */
int own_grid_box_at(const struct own_grid *grid, const int *global);

/* What an element of an array stands for. */
struct own_point {
  int box;                    /* NO_BOX for padding */
  int global[GRID_DIMS];      /* in a border, these continue the box's */
  int beyond[GRID_DIMS];      /* how far it lies in the border, not counting a shared edge */
  bool is_interior, is_ghost; /* neither on a shared edge */
  int layer;                  /* its place in the extra dimensions, the first fastest */
  int mask_index;             /* in a mask with just the grid's dimensions */
};

struct own_array {
  struct Xt_layout_spec spec;
  MPI_Datatype type; /* double, float or int */
  int num_extras, extras[2], num_layers;
  Xt_layout layout;
  int size;
  struct own_point *points;
  void *data;
};

/* Chooses the borders, the order and the padding. The caller has set the type, the extra dimensions
 * and `spec.symmetric`. */
void own_array_random(struct own_array *array, const struct own_grid *grid);
/* The same for a spec that is complete, except that `extents` has the padding of all but the extra
 * dimensions. */
void own_array_lay_out(struct own_array *array, const struct own_grid *grid);
void own_array_free(struct own_array *array);

double own_array_get(const struct own_array *array, int index);
void own_array_set(struct own_array *array, int index, double value);

#endif
