/* See surface.h. */
#include "mosaic/surface.h"

#include <stdlib.h>
#include <string.h>

void surface_cube(struct surface *surface, int size) {
  static const int axes[6][3][3] = {
      {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},   {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
      {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
      {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}};
  *surface = (struct surface){true, .lengths = {2 * size, 2 * size, 2 * size}, .num_tiles = 6};
  for (int tile = 0; tile < 6; tile++) {
    struct pose *origin = &surface->origins[tile];
    memcpy(origin->axes, axes[tile], sizeof origin->axes);
    surface->sizes[tile][0] = surface->sizes[tile][1] = size;
    for (int k = 0; k < 3; k++)
      origin->at[k] = size * (1 - axes[tile][0][k] - axes[tile][1][k] + axes[tile][2][k]);
  }
}

/* A rectangle on the face whose outward normal is `sign` times axis `normal`. */
struct piece {
  int normal, sign, low[3], high[3];
};

static void add_tile(struct surface *surface, const struct piece *piece) {
  struct pose *origin = &surface->origins[surface->num_tiles];
  const int swap = test_random(2);
  memcpy(origin->at, piece->low, sizeof origin->at);
  origin->axes[2][piece->normal] = piece->sign;
  for (int d = 0; d < 2; d++) {
    const int k = (piece->normal + 1 + (d != swap)) % 3;
    origin->axes[d][k] = test_random(2) ? 1 : -1;
    if (origin->axes[d][k] < 0) origin->at[k] = piece->high[k];
    surface->sizes[surface->num_tiles][d] = (piece->high[k] - piece->low[k]) / 2;
  }
  surface->num_tiles++;
}

static void add_tiles(struct surface *surface, struct piece piece, int count) {
  const int k = (piece.normal + 1 + test_random(2)) % 3;
  const int cells = (piece.high[k] - piece.low[k]) / 2;
  if (count == 1 || cells == 1) {
    add_tile(surface, &piece);
    return;
  }
  struct piece rest = piece;
  piece.high[k] = rest.low[k] = piece.low[k] + 2 + 2 * test_random(cells - 1);
  add_tiles(surface, piece, count / 2);
  add_tiles(surface, rest, count - count / 2);
}

void surface_random(struct surface *surface) {
  *surface = (struct surface){.is_box = test_random(2)};
  for (int k = 0; k < 2 + surface->is_box; k++)
    surface->lengths[k] = 2 + 2 * test_random(MAX_CELLS);
  for (int k = 0; k < 2 && !surface->is_box; k++) surface->periodic[k] = test_random(3) > 0;
  for (int face = surface->is_box ? 0 : 5; face < 6; face++) {
    struct piece piece = {face / 2, .sign = face % 2 ? 1 : -1};
    memcpy(piece.high, surface->lengths, sizeof piece.high);
    piece.low[face / 2] = piece.high[face / 2] = face % 2 * surface->lengths[face / 2];
    add_tiles(surface, piece, 1 + test_random(surface->is_box ? 3 : 8));
  }
}

static void shift(const struct surface *surface, struct pose *pose, int axis, int distance) {
  for (int k = 0; k < 3; k++) {
    pose->at[k] += distance * pose->axes[axis][k];
    if (k < 2 && surface->periodic[k])
      pose->at[k] = (pose->at[k] + surface->lengths[k]) % surface->lengths[k];
  }
}

struct pose surface_offset(const struct surface *surface, struct pose pose, const int *offsets) {
  for (int d = 0; d < 2; d++) shift(surface, &pose, d, offsets[d]);
  return pose;
}

static bool is_at_end(const struct surface *surface, const struct pose *pose, int k) {
  return (pose->at[k] == 0 || pose->at[k] == surface->lengths[k]) &&
         (k == 2 || !surface->periodic[k]);
}

/* Goes from one cell's centre to the next, and tips over the box's edge if there is one. */
static bool step(const struct surface *surface, struct pose *pose, int axis, int sign) {
  shift(surface, pose, axis, sign);
  bool tips = false;
  for (int k = 0; k < 3; k++) tips |= pose->axes[axis][k] && is_at_end(surface, pose, k);
  for (int k = 0; k < 3 && tips; k++) {
    const int ahead = sign * pose->axes[axis][k];
    pose->axes[axis][k] = -sign * pose->axes[2][k];
    pose->axes[2][k] = ahead;
  }
  shift(surface, pose, axis, sign);
  return surface->is_box || !tips;
}

bool surface_walk(const struct surface *surface, int tile, const int *cell, int first,
                  struct pose *pose) {
  int beyond[2];
  *pose = surface->origins[tile];
  for (int d = 0; d < 2; d++) {
    const int last = surface->sizes[tile][d] - 1;
    const int nearest = cell[d] < 0 ? 0 : cell[d] > last ? last : cell[d];
    beyond[d] = cell[d] - nearest;
    shift(surface, pose, d, 2 * nearest + 1);
  }
  for (int leg = 0; leg < 2; leg++) {
    const int d = leg != first;
    for (int i = 0; i < abs(beyond[d]); i++)
      if (!step(surface, pose, d, beyond[d] > 0 ? 1 : -1)) return false;
  }
  return true;
}

int surface_place(const struct pose *pose) {
  return pose->at[0] + SIDE * (pose->at[1] + SIDE * pose->at[2]);
}

bool surface_is_apex(const struct surface *surface, const struct pose *pose) {
  return surface->is_box && is_at_end(surface, pose, 0) && is_at_end(surface, pose, 1) &&
         is_at_end(surface, pose, 2);
}

int surface_wind(const struct surface *surface, const struct pose *pose, int axis) {
  int wind[3];
  int first_end = -1;
  for (int k = 0; k < 3; k++) {
    wind[k] = 1 + k + 3 * surface_place(pose);
    if (!surface->is_box || !is_at_end(surface, pose, k)) continue;
    /* On an edge of the box, what flows out of one face flows into the other. */
    if (first_end >= 0)
      wind[k] =
          (pose->at[k] == 0) == (pose->at[first_end] == 0) ? -wind[first_end] : wind[first_end];
    else
      first_end = k;
  }
  const int *direction = pose->axes[axis];
  return wind[0] * direction[0] + wind[1] * direction[1] + wind[2] * direction[2];
}

/* One cell's stretch of a tile's edge. */
struct facet {
  int tile, edge, index;
  struct pose inside, outside; /* the cells before and behind it */
  bool is_open;
};

static struct facet facet_of(const struct surface *surface, int tile, int edge, int index) {
  struct facet facet = {tile, edge, .index = index};
  int cell[2] = {index, index};
  cell[edge / 2] = edge % 2 ? surface->sizes[tile][edge / 2] - 1 : 0;
  surface_walk(surface, tile, cell, 0, &facet.inside);
  cell[edge / 2] += edge % 2 ? 1 : -1;
  facet.is_open = surface_walk(surface, tile, cell, 0, &facet.outside);
  return facet;
}

static int dot(const int *a, const int *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static bool facets_meet(const struct facet *a, const struct facet *b) {
  const int heading = dot(a->outside.axes[a->edge / 2], b->inside.axes[b->edge / 2]);
  return a->is_open && surface_place(&a->outside) == surface_place(&b->inside) &&
         heading == (a->edge % 2 == b->edge % 2 ? -1 : 1);
}

/* Makes `contact` longer by one cell if `next` continues it. */
static bool extend(struct Xt_contact *contact, const struct Xt_contact *next) {
  if (memcmp(contact->tiles, next->tiles, sizeof next->tiles) != 0 ||
      memcmp(contact->edges, next->edges, sizeof next->edges) != 0 ||
      next->starts[0] != contact->starts[0] + contact->length ||
      next->starts[1] != contact->starts[1] + (next->reversed ? -1 : contact->length))
    return false;
  contact->starts[1] -= next->reversed;
  contact->length++;
  return true;
}

Xt_mosaic surface_mosaic_new(const struct surface *surface) {
  static struct facet facets[MAX_TILES * 4 * MAX_CELLS];
  static struct Xt_contact contacts[MAX_TILES * 2 * MAX_CELLS];
  int num_facets = 0;
  int count = 0;
  for (int tile = 0; tile < surface->num_tiles; tile++)
    for (int edge = 0; edge < 4; edge++)
      for (int index = 0; index < surface->sizes[tile][edge < 2]; index++)
        facets[num_facets++] = facet_of(surface, tile, edge, index);
  for (const struct facet *a = facets; a < facets + num_facets; a++)
    for (const struct facet *b = a + 1; b < facets + num_facets; b++) {
      if (!facets_meet(a, b)) continue;
      contacts[count] = (struct Xt_contact){
          {a->tile, b->tile},
          {a->edge, b->edge},
          {a->index, b->index},
          .length = 1,
          .reversed = dot(a->outside.axes[a->edge < 2], b->inside.axes[b->edge < 2]) < 0};
      if (count == 0 || !extend(&contacts[count - 1], &contacts[count])) count++;
    }
  return xt_mosaic_new(surface->num_tiles, (const int *)surface->sizes, count, contacts);
}
