/* Random decompositions, each with a naive table of who holds what. */
#ifndef TESTS_DECOMP_MODEL_H
#define TESTS_DECOMP_MODEL_H

#include "support/harness.h"

enum { MODEL_MAX_SIZE = 400, MODEL_MAX_CELLS = 4096 };
enum { MAX_POINTS = 2200 }; /* of a random shape */

struct shape {
  int ndims;
  Xt_int sizes[XT_MAX_DIMS];
};

struct model {
  struct shape shape;
  bool dealt, cyclic[XT_MAX_DIMS];
  int parts[XT_MAX_DIMS], block_sizes[XT_MAX_DIMS];
  int part_of[XT_MAX_DIMS][MODEL_MAX_SIZE];
  int num_cells, owners[MODEL_MAX_CELLS];
  Xt_decomp decomp;
};

/* One of this rank's blocks: the global coordinates of its points along each axis. */
struct block {
  int extents[XT_MAX_DIMS];
  int globals[XT_MAX_DIMS][MODEL_MAX_SIZE];
};

/* Mostly small in each dimension, and at times thinner than there are ranks. */
struct shape random_shape(int min_ndims);
int shape_points(const struct shape *shape);
void shape_coordinates(const struct shape *shape, int index, Xt_int *global);
int shape_index(const struct shape *shape, const Xt_int *global);

/* All ranks draw the same numbers, also those that pass MPI_COMM_NULL and get no decomposition. */
void model_random(struct model *model, struct shape shape, bool with_land, int num_ranks,
                  MPI_Comm comm);
/* Completes a model whose shape, block sizes and owners are set. */
void model_deal(struct model *model, MPI_Comm comm);

int model_owner(const struct model *model, const Xt_int *global);
/* Whether the rank has that many blocks. */
bool model_block(const struct model *model, int rank, int number, struct block *block);
/* A rank's indices in local order. Returns their number. */
int model_indices(const struct model *model, int rank, Xt_int *indices);

#endif
