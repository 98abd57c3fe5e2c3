/* Draws the example's two grids as globes, in SVG. */
#ifndef PICTURE_H
#define PICTURE_H

#include <crosstide.h>

/* One rank's part of a model. All members are NULL on a rank that has none. */
struct component {
  Xt_decomp grid;
  Xt_layout layout;
  double *flux;
};

/* Each rank draws its own cells, and outlines its blocks. Collective over MPI_COMM_WORLD.
 * Returns 0, or 1 on a rank that could not write. */
int write_picture(const char *path, const struct component *air, const struct component *sea);

#endif
