/* The oracle for mosaics: tiles that lie on a surface in space, in random orientations. The surface
 * is that of a box, or a plane that is closed or periodic in each direction. Contacts and ghosts
 * both follow from positions alone. Lengths are in half cells. */
#ifndef TESTS_MOSAIC_SURFACE_H
#define TESTS_MOSAIC_SURFACE_H

#include "support/harness.h"

enum { MAX_TILES = 18, MAX_CELLS = 5, SIDE = 2 * MAX_CELLS + 1, NUM_PLACES = SIDE * SIDE * SIDE };

/* A position, and the directions there of a tile's x, its y, and the outward normal. */
struct pose {
  int at[3], axes[3][3];
};

struct surface {
  bool is_box, periodic[2];
  int lengths[3];
  int num_tiles, sizes[MAX_TILES][2];
  struct pose origins[MAX_TILES];
};

/* The cubed sphere as docs/tiles.md draws it. */
void surface_cube(struct surface *surface, int size);
void surface_random(struct surface *surface);
Xt_mosaic surface_mosaic_new(const struct surface *surface);

/* The centre of a cell in or around a tile, reached along dimension `first` and then along the
 * other. Gives false if that leaves the surface. */
bool surface_walk(const struct surface *surface, int tile, const int *cell, int first,
                  struct pose *pose);
/* Moves from a cell's centre by up to one half cell along each axis. */
struct pose surface_offset(const struct surface *surface, struct pose pose, const int *offsets);

/* A number below NUM_PLACES for a position. */
int surface_place(const struct pose *pose);
bool surface_is_apex(const struct surface *surface, const struct pose *pose);
/* The component along one of the pose's axes of a wind that is nowhere 0. */
int surface_wind(const struct surface *surface, const struct pose *pose, int axis);

#endif
