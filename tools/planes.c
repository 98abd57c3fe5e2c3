/* Samples a grid's first plane, or a remap's destination by its coordinates, and draws that. */
#include "planes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "colours.h"
#include "svg.h"
#include "text.h"

enum {
  PLANE_GAP = 72,
  PLANE_HEIGHT = (SIDE - PLANE_GAP) / 2,
  MAX_COLUMNS = 224,
  MAX_ROWS = 112,
  MAX_LEGEND = 32,
  LEGEND_COLUMNS = 16
};

/* The first row is at the bottom, as on a map. Runs of equal samples become one rectangle. */
static void draw_raster(FILE *svg, const struct raster *raster, const unsigned *colours, int top,
                        int total_height) {
  const int columns = raster->columns;
  const int rows = raster->rows;
  fprintf(svg, "<g transform='translate(%d %d) scale(%g %g)'>\n", PLANES_X, top + total_height,
          (double)PLANE_WIDTH / columns, -(double)total_height / rows);
  svg_rectangle(svg, 0, 0, columns, rows, NOTHING);
  for (int row = 0, height; row < rows; row += height) {
    const int *line = raster->values + row * columns;
    for (height = 1; row + height < rows &&
                     !memcmp(line, line + height * columns, (size_t)columns * sizeof *line);)
      height++;
    for (int column = 0, width; column < columns; column += width) {
      for (width = 1; column + width < columns && line[column + width] == line[column];) width++;
      if (line[column]) svg_rectangle(svg, column, row, width, height, colours[line[column]]);
    }
  }
  fputs("</g>\n", svg);
}

/* Owners. */

static struct raster sample_owners(const struct job *job, int side, int group_size) {
  const struct plane plane = job->planes[side];
  struct raster raster = {(int)fmin((double)plane.width, MAX_COLUMNS),
                          (int)fmin((double)plane.height, MAX_ROWS), NULL};
  raster.values = allocate_zeroed(raster.columns * raster.rows, sizeof *raster.values);
  int *owners = find_owners(&job->slots[side], job->points[side]);
  for (int row = 0; row < raster.rows; row++)
    for (int column = 0; column < raster.columns; column++)
      raster.values[row * raster.columns + column] =
          owners[1 + row * plane.height / raster.rows * plane.width +
                 column * plane.width / raster.columns];
  for (int i = 0; i < raster.columns * raster.rows; i++)
    raster.values[i] = (raster.values[i] + group_size - 1) / group_size;
  free(owners);
  return raster;
}

static void draw_legend(FILE *svg, int count, const char *owner, const unsigned *colours) {
  const double width = (double)PLANE_WIDTH / LEGEND_COLUMNS;
  svg_key(svg, PLANES_X + PLANE_WIDTH - 66, LEGEND_Y - 24, NOTHING, "nobody");
  char text[48];
  snprintf(text, sizeof text, "colours tell neighbouring %ss apart", owner);
  svg_label(svg, PLANES_X, LEGEND_Y - 13.5, MUTED, count <= MAX_LEGEND ? owner : text);
  for (int i = 0; i < count && count <= MAX_LEGEND; i++) {
    const int row = i / LEGEND_COLUMNS;
    const double x = PLANES_X + i % LEGEND_COLUMNS * width;
    svg_rectangle(svg, x, LEGEND_Y - 4 + 20 * row, width - 2, 18, colours[i + 1]);
    svg_label(svg, x + width / 2 - 1, LEGEND_Y + 9 + 20 * row, "text-anchor='middle'",
              format_count(i).text);
  }
}

static void draw_owners(FILE *svg, const struct job *job, int ranks_a_node) {
  const int group_size = ranks_a_node ? ranks_a_node : 1;
  const int num_owners = (job->num_ranks + group_size - 1) / group_size;
  const struct raster rasters[] = {sample_owners(job, SRC, group_size),
                                   sample_owners(job, DST, group_size)};
  unsigned *colours = choose_colours(rasters, 2, num_owners);
  for (int side = SRC; side <= DST; side++) {
    const struct plane plane = job->planes[side];
    const int top = TOP + side * (PLANE_HEIGHT + PLANE_GAP);
    const int bottom = top + PLANE_HEIGHT;
    char heading[80];
    snprintf(heading, sizeof heading, "%s: who owns what%s", job->files[side].role,
             plane.width * plane.height < job->points[side] ? ", in the first plane" : "");
    svg_label(svg, PLANES_X, top - 14, HEADING, heading);
    draw_raster(svg, &rasters[side], colours, top, PLANE_HEIGHT);
    svg_label(svg, PLANES_X, bottom + 17, MUTED, "1");
    svg_label(svg, PLANES_X + PLANE_WIDTH, bottom + 17, RIGHT,
              format_count((double)plane.width).text);
    svg_label(svg, PLANES_X - 8, bottom, RIGHT, "1");
    svg_label(svg, PLANES_X - 8, top + 10, RIGHT, format_count((double)plane.height).text);
    free(rasters[side].values);
  }
  draw_legend(svg, num_owners, ranks_a_node ? "node" : "rank", colours);
  free(colours);
}

/* Coverage. */

struct range {
  double low, high;
};

/* Anything beyond two turns is a fill value. */
static bool is_coordinate(double value) { return fabs(value) <= 720; }

static struct range range_of(const double *values, int64_t count) {
  struct range range = {INFINITY, -INFINITY};
  for (int64_t i = 0; i < count; i++)
    if (is_coordinate(values[i]))
      range = (struct range){fmin(range.low, values[i]), fmax(range.high, values[i])};
  return range;
}

static int sample_at(double value, struct range range, int samples) {
  if (range.high == range.low) return 0;
  return (int)fmin((value - range.low) / (range.high - range.low) * samples, samples - 1);
}

/* Each sample takes in about three points, so that few stay empty. */
static void draw_coverage(FILE *svg, const struct job *job) {
  static const unsigned colours[1 + NUM_COVERS] = {
      [1 + MASKED] = 0xc9ced6,  [1 + WHOLE] = 0x4f8fdc,     [1 + FIXED] = 0x4db36b,
      [1 + PARTIAL] = 0xf2d04b, [1 + EXCESSIVE] = 0x7a3fc4, [1 + MISSED] = 0xd93b3b};
  const struct grid *grid = &job->weights.grids[DST];
  const int rows = (int)fmax(1, fmin(sqrt((double)grid->size / 6), MAX_ROWS));
  const struct raster raster = {2 * rows, rows, allocate_zeroed(2 * rows * rows, sizeof(int))};
  const struct range across = range_of(grid->longitude, grid->size);
  const struct range up = range_of(grid->latitude, grid->size);
  for (int64_t point = 0; point < grid->size; point++) {
    if (!is_coordinate(grid->longitude[point]) || !is_coordinate(grid->latitude[point])) continue;
    int *sample = &raster.values[sample_at(grid->latitude[point], up, rows) * raster.columns +
                                 sample_at(grid->longitude[point], across, raster.columns)];
    if (*sample <= (int)job->quality.covers[point]) *sample = 1 + (int)job->quality.covers[point];
  }
  svg_label(svg, PLANES_X, TOP - 14, HEADING, "Coverage of the destination");
  draw_raster(svg, &raster, colours, TOP, PLANE_WIDTH / 2);
  free(raster.values);
  int y = TOP + PLANE_WIDTH / 2 + 17;
  svg_label(svg, PLANES_X, y, MUTED,
            "By longitude and latitude; each square shows its worst point.");
  for (int cover = 0; cover < NUM_COVERS; cover++) {
    const double count = (double)job->quality.num_covers[cover];
    char meaning[80];
    snprintf(meaning, sizeof meaning, "%s %s", format_count(count).text, cover_names[cover]);
    if (count > 0) svg_key(svg, PLANES_X, y += 20, colours[1 + cover], meaning);
  }
}

static bool has_coordinates(const struct job *job) {
  return job->weights.grids[DST].longitude && job->weights.grids[DST].latitude;
}

bool has_planes(const struct job *job) {
  return job->planes[SRC].height > 0 || has_coordinates(job) || job->lacks_size_order;
}

void draw_planes(FILE *svg, const struct job *job, int ranks_a_node) {
  if (job->planes[SRC].height > 0) draw_owners(svg, job, ranks_a_node);
  if (has_coordinates(job)) draw_coverage(svg, job);
  if (job->lacks_size_order)
    svg_label(svg, PLANES_X, TOP + 14, MUTED,
              "To see the owners, give --sizes fastest-first or --sizes slowest-first.");
}
