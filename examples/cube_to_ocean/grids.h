/* The geometry of the example's two grids. Coordinates are in cells from the south-west corner, so
 * the centre of cell (0, 0) is at (0.5, 0.5). */
#ifndef GRIDS_H
#define GRIDS_H

#include <crosstide.h>

enum { TILE_SIZE = 8, SEA_NX = 64, SEA_NY = 34, LINKS = 4 };

/* A place on the unit sphere; the north pole has xyz[2] = 1. */
struct place {
  double xyz[3];
};

/* On a cubed sphere whose grid lines are equal angles apart. */
struct place cube_place(double x, double y, int tile);

/* On a tripolar grid. Rows beyond the last lie across the fold. */
struct place ocean_place(double x, double y);

int is_land(struct place place);

/* Bilinear interpolation from four cells of the cube, whose indices count x first, then y, then
 * the tile. This stands in for a weights file. */
void find_links(struct place place, Xt_int sources[LINKS], double weights[LINKS]);

#endif
