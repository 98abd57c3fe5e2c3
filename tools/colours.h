/* Colours for ranks, such that those that touch differ. */
#ifndef TOOLS_COLOURS_H
#define TOOLS_COLOURS_H

#include "arrays.h"

/* A grid of samples, row after row. A value of 0 is nothing; others are a rank plus 1. */
struct raster {
  int columns, rows;
  int *values;
};

/* Gives an RGB colour for each value from 1 to `num_ranks`, which the caller frees. A rank has the
 * same in all rasters, and up to 12 ranks each have their own. */
unsigned *choose_colours(const struct raster *rasters, int num_rasters, int num_ranks);

#endif
