/* The geometry of a cubed sphere and of a tripolar ocean; see grids.h. */
#include "grids.h"
#include <math.h>

static const double PI = 3.14159265358979323846;

/* For each tile, the directions in space of its x, its y and its centre. */
static const double AXES[6][3][3] = {
    {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},   {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
    {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
    {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}};

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct place cube_place(double x, double y, int tile) {
  const double a = tan(PI / 2 * (x / TILE_SIZE - 0.5));
  const double b = tan(PI / 2 * (y / TILE_SIZE - 0.5));
  const double(*axes)[3] = AXES[tile];
  struct place place;
  for (int k = 0; k < 3; k++)
    place.xyz[k] = (a * axes[0][k] + b * axes[1][k] + axes[2][k]) / sqrt(a * a + b * b + 1);
  return place;
}

/* In a stereographic projection the rows are ellipses, whose two foci are the northern poles. */
struct place ocean_place(double x, double y) {
  const double focus = 0.3;
  const double cell = 2 * PI / SEA_NX;
  const double a = focus * cosh((SEA_NY - y) * cell) * cos(x * cell);
  const double b = focus * sinh((SEA_NY - y) * cell) * sin(x * cell);
  const double scale = 2 / (1 + a * a + b * b);
  return (struct place){{a * scale, b * scale, scale - 1}};
}

/* The land is a few discs, which cover the three poles. */
int is_land(struct place place) {
  static const struct {
    double centre[3], cos_radius;
  } discs[] = {{{0.6, 0, 0.8}, 0.96},
               {{0.8, -0.36, 0.48}, 0.96},
               {{-0.6, 0, 0.8}, 0.97},
               {{-0.8, 0.36, 0.48}, 0.94},
               {{0, 0, -1}, 0.87}};
  for (size_t i = 0; i < sizeof discs / sizeof *discs; i++)
    if (dot(place.xyz, discs[i].centre) > discs[i].cos_radius) return 1;
  return 0;
}

void find_links(struct place place, Xt_int sources[LINKS], double weights[LINKS]) {
  int tile = 0;
  for (int other = 1; other < 6; other++)
    if (dot(place.xyz, AXES[other][2]) > dot(place.xyz, AXES[tile][2])) tile = other;

  /* Along each axis: the first of two cells, and the share of the second. */
  int first[2];
  double share[2];
  for (int d = 0; d < 2; d++) {
    const double angle = atan2(dot(place.xyz, AXES[tile][d]), dot(place.xyz, AXES[tile][2]));
    const double cell = (2 * angle / PI + 0.5) * TILE_SIZE - 0.5;
    first[d] = (int)fmin(fmax(cell, 0), TILE_SIZE - 2);
    share[d] = cell - first[d];
  }
  for (int link = 0; link < LINKS; link++) {
    const int dx = link % 2;
    const int dy = link / 2;
    sources[link] = first[0] + dx + TILE_SIZE * (first[1] + dy + TILE_SIZE * tile);
    weights[link] = (dx ? share[0] : 1 - share[0]) * (dy ? share[1] : 1 - share[1]);
  }
}
