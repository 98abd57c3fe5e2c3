/* A seeded generator of jobs, for any number of ranks. A job moves the points of a grid, perhaps
 * masked. Each side draws who owns a point, the order in which a rank lists its points, and how
 * they lie in memory. The name of a job spells out what was drawn. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../timing.h"
#include "job.h"

enum mask { FULL, RAGGED, TRIANGLE, LAND, NUM_MASKS };
enum owners { BANDS, STRIPS, CYCLIC, PATCHES, SCATTERED, ONE_RANK, NUM_OWNERS };
enum order {
  ROWS,
  COLUMNS,
  MORTON,
  HILBERT,
  TILES,
  FLIPPED,
  ZIGZAG,
  DIAGONALS,
  NEARLY,
  WINDOWS,
  SHUFFLED,
  NUM_ORDERS
};
enum layout { DENSE, PADDED, RECORDS, BLOCKED, LEVELS_FIRST, NUM_LAYOUTS };

static const char *const mask_names[] = {"full", "ragged", "triangle", "land"};
static const char *const owner_names[] = {"bands", "strips", "cyclic", "patches", "random", "one"};
static const char *const order_names[] = {"rows",   "columns", "morton",  "hilbert",
                                          "tiles",  "flipped", "zigzag",  "diagonals",
                                          "nearly", "windows", "shuffled"};
static const char *const layout_names[] = {"dense", "padded", "records", "blocked", "levels"};

struct side {
  enum owners owners;
  enum order order;
  enum layout layout;
  int patch, tile[2], block; /* lengths for the owners, the order and the layout */
  uint64_t salt;
};

struct shape {
  int nx, ny;
  enum mask mask;
  int halo;     /* if not 0, a rank wants the others' points within this distance of its own */
  bool repeats; /* some points are wanted several times */
  struct side sides[2];
};

/* Drawing. */

static int draw(uint64_t *state, int count) { return (int)(job_hash(++*state) % (uint64_t)count); }

/* Each factor of the range is equally likely. */
static double draw_scale(uint64_t *state, double low, double high) {
  return low * pow(high / low, draw(state, 1 << 20) / (double)(1 << 20));
}

/* Half are powers of two. */
static int draw_length(uint64_t *state, int low, int high) {
  const double length = draw_scale(state, low, high + 1);
  return (int)fmax(low, draw(state, 2) ? length : exp2(floor(log2(length))));
}

static struct side draw_side(uint64_t *state) {
  struct side side = {.salt = job_hash(++*state) << 24};
  side.owners = (enum owners)draw(state, NUM_OWNERS);
  side.order = draw(state, 4) ? (enum order)draw(state, NUM_ORDERS) : ROWS;
  side.layout = draw(state, 3) ? (enum layout)draw(state, NUM_LAYOUTS) : DENSE;
  side.patch = draw_length(state, 1, 64);
  side.tile[0] = draw_length(state, 2, 32);
  side.tile[1] = draw_length(state, 2, 32);
  side.block = draw_length(state, 4, 256);
  return side;
}

/* Also sets the job's element, levels and fields, so that it moves about `bytes` in all. */
static struct shape draw_shape(uint64_t *state, struct job *job, double bytes) {
  static const int sizes[] = {4, 4, 4, 8, 8, 8, 8, 8, 8, 12, 16, 16, 24, 32, 40, 64};
  job->element_size = sizes[draw(state, sizeof sizes / sizeof *sizes)];
  double points = bytes / job->element_size;
  job->fields = draw(state, 3) ? 1 : draw_length(state, 2, MAX_FIELDS);
  job->fields = (int)fmax(1, fmin(job->fields, points / 8));
  points /= job->fields;
  job->levels = draw(state, 2) ? 1 : draw_length(state, 2, 137);
  job->levels = (int)fmax(1, fmin(job->levels, points / 8));
  points /= job->levels;

  struct shape shape = {0};
  shape.mask = draw(state, 2) ? FULL : (enum mask)draw(state, NUM_MASKS);
  shape.halo = draw(state, 6) ? 0 : 1 + draw(state, 3);
  shape.repeats = draw(state, 10) == 0;
  for (int side = SRC; side <= DST; side++) shape.sides[side] = draw_side(state);
  const double width = sqrt(points) * draw_scale(state, 0.7, 3);
  shape.nx = (int)fmax(4, draw(state, 3) ? width : exp2(round(log2(width))));
  shape.ny = (int)fmax(2, points / shape.nx);
  if (shape.halo) {
    shape.sides[SRC].owners = (enum owners[]){BANDS, STRIPS, PATCHES}[draw(state, 3)];
    shape.sides[SRC].patch = 1 + shape.ny / 4;
    shape.sides[DST] = shape.sides[SRC];
  }
  return shape;
}

/* Which points a rank has. */

static uint64_t hash_point(uint64_t salt, int x, int y) {
  return job_hash(salt + ((uint64_t)y << 32) + (uint64_t)x);
}

static bool exists(const struct shape *shape, int x, int y) {
  switch (shape->mask) {
  case RAGGED: return x <= shape->nx * sin(acos(-1) * (y + 0.5) / shape->ny);
  case TRIANGLE: return (int64_t)x * shape->ny >= (int64_t)y * shape->nx;
  case LAND: return hash_point(1, (x + y / 2) / 11, y / 5) % 10 < 7;
  default: return true;
  }
}

static int owner(const struct shape *shape, int side_number, int x, int y) {
  const struct side *side = &shape->sides[side_number];
  const uint64_t ranks = (uint64_t)job_ranks;
  switch (side->owners) {
  case BANDS: return (int)((int64_t)y * job_ranks / shape->ny);
  case STRIPS: return (int)((int64_t)x * job_ranks / shape->nx);
  case CYCLIC: return (y * shape->nx + x) / side->patch % job_ranks;
  case PATCHES: return (int)(hash_point(side->salt, x / side->patch, y / side->patch) % ranks);
  case SCATTERED: return (int)(hash_point(side->salt, x, y) % ranks);
  default: return side_number == SRC ? 0 : job_ranks - 1;
  }
}

/* The grid is periodic. */
static bool is_near(const struct shape *shape, int rank, int x, int y) {
  for (int dy = -shape->halo; dy <= shape->halo; dy += shape->halo)
    for (int dx = -shape->halo; dx <= shape->halo; dx += shape->halo)
      if (owner(shape, SRC, (x + dx + 2 * shape->nx) % shape->nx,
                (y + dy + 2 * shape->ny) % shape->ny) == rank)
        return true;
  return false;
}

static bool has_point(const struct shape *shape, int side_number, int rank, int x, int y) {
  return exists(shape, x, y) &&
         (owner(shape, side_number, x, y) == rank || (shape->halo && is_near(shape, rank, x, y)));
}

/* Whether the last rank wants a point of another. */
static bool communicates(const struct shape *shape) {
  for (int y = 0; y < shape->ny; y++)
    for (int x = 0; x < shape->nx; x++)
      if (owner(shape, SRC, x, y) != job_ranks - 1 && has_point(shape, DST, job_ranks - 1, x, y))
        return true;
  return false;
}

/* Their order. */

static uint64_t morton_key(int x, int y) {
  uint64_t key = 0;
  for (int bit = 0; (x | y) >> bit; bit++)
    key |= (uint64_t)((x >> bit & 1) + 2 * (y >> bit & 1)) << 2 * bit;
  return key;
}

static uint64_t hilbert_key(int x, int y) {
  uint64_t key = 0;
  for (int half = 1 << 15; half > 0; half /= 2) {
    const bool right = x & half;
    const bool up = y & half;
    key = 4 * key + (right ? 3u - up : up);
    if (up) continue;
    /* The lower quadrants hold the curve mirrored in a diagonal. */
    const int old_x = x;
    x = right ? ~y : y;
    y = right ? ~old_x : old_x;
  }
  return key;
}

/* Tiles of tiles, each in rows. */
static uint64_t tile_key(const struct shape *shape, const struct side *side, int x, int y) {
  const int wide = side->tile[0];
  const int high = side->tile[1];
  const int group = 1 + (int)((side->salt >> 24) % 4);
  const int64_t outer = (int64_t)(y / high / group) * shape->nx + x / wide / group;
  const int64_t tile = (outer * group + y / high % group) * group + x / wide % group;
  return (uint64_t)((tile * high + y % high) * wide + x % wide);
}

static uint64_t order_key(const struct shape *shape, const struct side *side, int x, int y) {
  const uint64_t row = (uint64_t)y * (uint64_t)shape->nx;
  const uint64_t id = row + (uint64_t)x;
  const uint64_t mirrored = row + (uint64_t)(shape->nx - 1 - x);
  const uint64_t noise = hash_point(~side->salt, x, y);
  switch (side->order) {
  case COLUMNS: return ((uint64_t)x << 32) + (uint64_t)y;
  case MORTON: return morton_key(x, y);
  case HILBERT: return hilbert_key(x, y);
  case TILES: return tile_key(shape, side, x, y);
  case FLIPPED: return (uint64_t[]){mirrored, ~mirrored, ~id}[side->tile[0] % 3];
  case ZIGZAG: return y % 2 ? mirrored : id;
  case DIAGONALS: return ((uint64_t)(x + y) << 32) + (uint64_t)y;
  case NEARLY: return noise % (uint64_t)(8 * side->block) ? id : id + (noise >> 12) % 4096;
  case WINDOWS: return (id / (uint64_t)side->block << 32) + noise;
  case SHUFFLED: return noise;
  default: return id;
  }
}

struct point {
  uint64_t key;
  int id;
};

static int by_key(const void *left, const void *right) {
  const struct point *a = left;
  const struct point *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->id - b->id;
}

/* Their places. */

static int offset_of(const struct side *side, int levels, int position) {
  switch (side->layout) {
  case PADDED: return position + position / side->block * side->tile[0];
  case RECORDS: return position * (2 + side->tile[0] % 3);
  case BLOCKED: return position / side->block * side->block * levels + position % side->block;
  case LEVELS_FIRST: return position * levels;
  default: return position;
  }
}

/* The points of a halo lie among a rank's own, in one array. */
static void list_side(const struct shape *shape, int side_number, struct job *job) {
  const struct side *side = &shape->sides[side_number];
  struct point *points = zeroed_array((size_t)shape->nx * (size_t)shape->ny, sizeof *points);
  int count = 0;
  for (int y = 0; y < shape->ny; y++)
    for (int x = 0; x < shape->nx; x++)
      if (has_point(shape, side_number, job_rank, x, y))
        points[count++] = (struct point){order_key(shape, side, x, y), y * shape->nx + x};
  qsort(points, (size_t)count, sizeof *points, by_key);

  struct points *list = &job->points[side_number];
  const int levels = job->style == INTERLEAVED ? 1 : job->levels;
  for (int i = 0; i < count; i++) {
    int id = points[i].id;
    const bool is_own = owner(shape, SRC, id % shape->nx, id / shape->nx) == job_rank;
    if (shape->halo && is_own != (side_number == SRC)) continue;
    if (shape->repeats && side_number == DST && list->count > 0 && job_hash((uint64_t)id) % 3 == 0)
      id = (int)list->ids[job_hash((uint64_t)i) % (uint64_t)list->count];
    points_add(list, id, offset_of(side, levels, i));
  }
  list->plane = offset_of(side, levels, count);
  if (side->layout == BLOCKED) list->plane = side->block;
  if (side->layout == LEVELS_FIRST) list->plane = 1;
  free(points);
}

void generate_job(struct job *job, char name[MAX_NAME], int seed, int number,
                  const double bytes[2]) {
  uint64_t state = job_hash(((uint64_t)seed << 32) + (uint64_t)number) << 16;
  *job = (struct job){.name = name};
  const double size = draw_scale(&state, bytes[0], bytes[1]);
  struct shape shape;
  do shape = draw_shape(&state, job, size);
  while (job_ranks > 1 && !communicates(&shape));
  const struct side *from = &shape.sides[SRC];
  const struct side *to = &shape.sides[DST];
  if (from->layout == LEVELS_FIRST && to->layout == LEVELS_FIRST) job->style = INTERLEAVED;
  job->in_place = shape.halo;
  for (int side = SRC; side <= DST; side++) list_side(&shape, side, job);
  snprintf(name, MAX_NAME, "#%d# %s %dx%d, %d B x %d levels x %d fields, %s %s %s > %s %s %s%s",
           number, mask_names[shape.mask], shape.nx, shape.ny, job->element_size, job->levels,
           job->fields, owner_names[from->owners], order_names[from->order],
           layout_names[from->layout], shape.halo ? "halo" : owner_names[to->owners],
           order_names[to->order], layout_names[to->layout], shape.repeats ? " repeated" : "");
}
