/* Draws the example's two grids as globes; see picture.h. The ranks take turns to add to the file.
 */
#include "picture.h"
#include "grids.h"
#include <math.h>

enum { RADIUS = 300, CENTRE_Y = 320, AIR_X = 330, SEA_X = 1190 };
enum { SHADES = 11, LAND = SHADES };

static const char *const COLOURS[] = {"#1b4f8a", "#2f72b0", "#5598c8", "#8cbcdc",
                                      "#c5deec", "#f4f0e4", "#fadcb0", "#f5b378",
                                      "#e8824e", "#cd5234", "#a02a25", "#7d8468"};

/* One block of a component. Only the atmosphere has tiles. */
struct block {
  const struct component *component;
  int index;
  int is_air;
  Xt_int start[3];
  int n[3];
};

struct pixel {
  long x, y;
  int is_visible;
};

static struct place place_of(const struct block *block, double i, double j) {
  const double x = (double)block->start[0] + i;
  const double y = (double)block->start[1] + j;
  return block->is_air ? cube_place(x, y, (int)block->start[2]) : ocean_place(x, y);
}

/* The view is from far above 52 degrees north. Places on the far side move to the rim. */
static struct pixel project(const struct block *block, int i, int j) {
  const double longitude = 1.01;
  const double latitude = 0.91;
  const struct place place = place_of(block, i, j);
  const double ahead = cos(longitude) * place.xyz[0] + sin(longitude) * place.xyz[1];
  const double right = cos(longitude) * place.xyz[1] - sin(longitude) * place.xyz[0];
  const double up = cos(latitude) * place.xyz[2] - sin(latitude) * ahead;
  const int is_visible = cos(latitude) * ahead + sin(latitude) * place.xyz[2] > 0;
  const double scale = is_visible ? RADIUS : RADIUS / hypot(right, up);
  return (struct pixel){(block->is_air ? AIR_X : SEA_X) + lround(scale * right),
                        CENTRE_Y - lround(scale * up), is_visible};
}

/* Adds a line through the points to a path, unless all are hidden. */
static void add_line(FILE *file, const struct pixel *points, int count) {
  int is_visible = 0;
  for (int k = 0; k < count; k++) is_visible |= points[k].is_visible;
  if (!is_visible) return;
  fprintf(file, "M%ld %ldl", points[0].x, points[0].y);
  for (int k = 1; k < count; k++)
    fprintf(file, "%+ld%+ld", points[k].x - points[k - 1].x, points[k].y - points[k - 1].y);
  fputc('z', file);
}

static int colour_of(const struct block *block, int i, int j) {
  if (!block->is_air && is_land(place_of(block, i + 0.5, j + 0.5))) return LAND;
  const struct component *own = block->component;
  const double flux = own->flux[xt_layout_get_offset(own->layout, block->index, (int[]){i, j, 0})];
  return (int)fmin(fmax((flux + 100) / 200 * SHADES, 0), SHADES - 1);
}

static void draw_cells(FILE *file, const struct block *block) {
  for (int colour = 0; colour <= LAND; colour++) {
    fprintf(file, "<path fill='%s' d='", COLOURS[colour]);
    for (int j = 0; j < block->n[1]; j++)
      for (int i = 0; i < block->n[0]; i++) {
        const struct pixel corners[] = {project(block, i, j), project(block, i + 1, j),
                                        project(block, i + 1, j + 1), project(block, i, j + 1)};
        if (colour_of(block, i, j) == colour) add_line(file, corners, 4);
      }
    fputs("'/>\n", file);
  }
}

static void draw_outline(FILE *file, const struct block *block) {
  fputs("<path stroke='#111' stroke-opacity='1' stroke-width='4' d='", file);
  for (int side = 0; side < 2; side++) {
    const int x = side * block->n[0];
    const int y = side * block->n[1];
    for (int i = 0; i < block->n[0]; i++)
      add_line(file, (struct pixel[]){project(block, i, y), project(block, i + 1, y)}, 2);
    for (int j = 0; j < block->n[1]; j++)
      add_line(file, (struct pixel[]){project(block, x, j), project(block, x, j + 1)}, 2);
  }
  fputs("'/>\n", file);
}

static void for_each_block(FILE *file, const struct component *own, int is_air,
                           void (*draw)(FILE *, const struct block *)) {
  for (int index = 0; own->grid && index < xt_decomp_get_num_blocks(own->grid); index++) {
    struct block block = {.component = own, .index = index, .is_air = is_air};
    xt_decomp_get_local_extents(own->grid, index, block.start, block.n);
    draw(file, &block);
  }
}

static const char HEAD[] =
    "<svg xmlns='http://www.w3.org/2000/svg' width='684' height='315' viewBox='0 0 1520 700'>\n"
    "<rect width='1520' height='700' fill='#fff'/>\n"
    "<g font-family='sans-serif' font-size='32' text-anchor='middle' fill='#222'>\n"
    "<text x='330' y='675'>atmosphere: cubed sphere</text>\n"
    "<text x='1190' y='675'>ocean: tripolar grid</text>\n"
    "<text x='760' y='290'>remap</text><path d='M680 316h130v-14l30 18-30 18v-14h-130z'/></g>\n"
    "<g stroke='#000' stroke-opacity='.2' stroke-linejoin='round'>\n";

int write_picture(const char *path, const struct component *air, const struct component *sea) {
  int rank;
  int num_ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  int failed = 0;
  /* The outlines come in a second round, so that no cell hides them. */
  for (int turn = 0; turn < 2 * num_ranks; turn++) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (turn % num_ranks != rank) continue;
    FILE *file = fopen(path, turn == 0 ? "w" : "a");
    failed |= !file;
    if (!file) continue;
    if (turn == 0) fputs(HEAD, file);
    for_each_block(file, air, 1, turn < num_ranks ? draw_cells : draw_outline);
    for_each_block(file, sea, 0, turn < num_ranks ? draw_cells : draw_outline);
    if (turn == 2 * num_ranks - 1) fputs("</g></svg>\n", file);
    failed |= ferror(file) != 0;
    failed |= fclose(file) != 0;
  }
  if (failed) perror(path);
  return failed;
}
