/* Reads ParallelIO's netCDF decompositions, and weights as ESMF and SCRIP write them. The weights
 * are read without the library, whose results are checked against them. */
#include "netcdf_input.h"

#ifndef HAVE_NETCDF
bool netcdf_input_read(struct scanner *scanner, struct dump *dump, struct weights *weights) {
  (void)dump;
  (void)weights;
  return scanner_fail(scanner, 0,
                      "is %s, but this program was built without netCDF: install its C library, "
                      "and configure with --with-netcdf",
                      scanner->format->name);
}
#else
#include <math.h>
#include <stdlib.h>

#include "netcdf_file.h"

/* Appends a variable of one dimension, whose values must be whole numbers in a range. */
static bool read_integers(struct netcdf_file *file, const char *name, int64_t low, int64_t high,
                          struct array *integers) {
  struct netcdf_variable variable;
  if (!netcdf_find(file, name, 1, &variable)) return false;
  double *values = netcdf_read(file, &variable, 0, variable.shape[0], 1);
  bool valid = values != NULL;
  for (int64_t i = 0; valid && i < variable.shape[0]; i++) {
    valid = netcdf_check_integer(file, name, i, values[i], low, high);
    if (valid) array_push(integers, (Xt_int)values[i]);
  }
  free(values);
  return valid;
}

/* Decompositions. */

static bool read_sizes(struct netcdf_file *file, struct dump *dump) {
  struct array sizes = {0};
  bool valid = read_integers(file, "global_size", 1, MAX_POINTS, &sizes);
  if (valid && (sizes.count < 1 || sizes.count > MAX_DUMP_DIMS))
    valid = scanner_fail(file->scanner, 0, "global_size has %" PRId64 " values, and not 1 to %d",
                         sizes.count, MAX_DUMP_DIMS);
  for (int64_t d = 0; valid && d < sizes.count; d++)
    valid = dump_add_size(file->scanner, 0, dump, sizes.items[d]);
  free(sizes.items);
  /* "Fortran" is only a label that the caller chose: the Fortran interface has by then put the
   * sizes in C's order, and ParallelIO's reader ignores it. So only "C" settles the order. */
  if (netcdf_attribute_is(file, "array_order", "C")) dump->order = SLOWEST_FIRST;
  return valid;
}

/* The map counts from 0, so ParallelIO's holes are negative. Each row is padded to the longest. */
static bool read_row(struct netcdf_file *file, const struct netcdf_variable *map, int64_t rank,
                     int64_t length, struct dump *dump) {
  double *values = netcdf_read(file, map, rank, 1, length);
  bool valid = values != NULL;
  for (int64_t i = 0; valid && i < length; i++) {
    valid = values[i] < 0 || netcdf_check_integer(file, "map", rank * map->shape[1] + i, values[i],
                                                  0, dump->points - 1);
    if (valid) array_push(&dump->slots.values, values[i] < 0 ? 0 : (Xt_int)values[i] + 1);
  }
  rows_end(&dump->slots);
  free(values);
  return valid;
}

static bool read_decomposition(struct netcdf_file *file, struct dump *dump) {
  struct netcdf_variable map;
  struct array lengths = {0};
  bool valid = read_sizes(file, dump) && netcdf_find(file, "map", 2, &map) &&
               read_integers(file, "maplen", 0, map.shape[1], &lengths);
  if (valid && lengths.count != map.shape[0])
    valid = scanner_fail(file->scanner, 0, "maplen has %" PRId64 " tasks, but map has %" PRId64,
                         lengths.count, map.shape[0]);
  if (valid && (lengths.count < 1 || lengths.count > MAX_FILE_RANKS))
    valid = scanner_fail(file->scanner, 0, "has %" PRId64 " tasks, and not 1 to %d", lengths.count,
                         MAX_FILE_RANKS);
  for (int64_t rank = 0; valid && rank < lengths.count; rank++)
    valid = read_row(file, &map, rank, lengths.items[rank], dump);
  free(lengths.items);
  return valid && dump_check_density(file->scanner, dump);
}

/* Weights. */

static const struct convention {
  const char *name, *values;
  struct grid_names {
    const char *size, *points, *mask, *area, *fraction, *longitude, *latitude;
  } grids[2];
} conventions[] = {{"ESMF",
                    "S",
                    {{"n_a", "col", "mask_a", "area_a", "frac_a", "xc_a", "yc_a"},
                     {"n_b", "row", "mask_b", "area_b", "frac_b", "xc_b", "yc_b"}}},
                   {"SCRIP",
                    "remap_matrix",
                    {{"src_grid_size", "src_address", "src_grid_imask", "src_grid_area",
                      "src_grid_frac", "src_grid_center_lon", "src_grid_center_lat"},
                     {"dst_grid_size", "dst_address", "dst_grid_imask", "dst_grid_area",
                      "dst_grid_frac", "dst_grid_center_lon", "dst_grid_center_lat"}}}};

/* The first column of a variable, which must have `count` rows. */
static bool read_numbers(struct netcdf_file *file, const char *name, int64_t count,
                         double **numbers) {
  struct netcdf_variable variable;
  if (!netcdf_find(file, name, 2, &variable)) return false;
  if (variable.shape[0] != count)
    return scanner_fail(file->scanner, 0, "%s has %" PRId64 " values, where %" PRId64 " are needed",
                        name, variable.shape[0], count);
  *numbers = netcdf_read(file, &variable, 0, count, 1);
  return *numbers != NULL;
}

static bool read_optional(struct netcdf_file *file, const char *name, int64_t count,
                          double **numbers) {
  return !netcdf_has(file, name) || read_numbers(file, name, count, numbers);
}

static void grow_to_hold(struct grid *grid, const struct array *points) {
  for (int64_t i = 0; i < points->count; i++)
    if (points->items[i] > grid->size) grid->size = points->items[i];
}

/* `fixed` receives the points to which YAC gives a fixed value. It is NULL for the source. */
static bool read_grid(struct netcdf_file *file, const struct grid_names *names, struct grid *grid,
                      struct array *fixed) {
  grid->size = netcdf_dimension(file, names->size);
  grid->has_size = grid->size > 0;
  const int64_t highest = grid->has_size ? grid->size : MAX_POINTS;
  if (!read_integers(file, names->points, 1, highest, &grid->points)) return false;
  if (fixed && netcdf_has(file, "dst_address_fixed")) {
    if (!read_integers(file, "dst_address_fixed", 1, highest, fixed)) return false;
    grow_to_hold(grid, fixed);
  }
  grow_to_hold(grid, &grid->points);
  if (is_too_sparse(grid->size, grid->points.count))
    return scanner_fail(file->scanner, 0,
                        "a grid claims %" PRId64 " points, but there are only %" PRId64 " links",
                        grid->size, grid->points.count);
  return read_optional(file, names->mask, grid->size, &grid->mask) &&
         read_optional(file, names->area, grid->size, &grid->area) &&
         read_optional(file, names->fraction, grid->size, &grid->fraction) &&
         read_optional(file, names->longitude, grid->size, &grid->longitude) &&
         read_optional(file, names->latitude, grid->size, &grid->latitude);
}

static bool read_weights(struct netcdf_file *file, const struct convention *convention,
                         struct weights *weights) {
  weights->convention = convention->name;
  if (!netcdf_get_group(file, weights->group, sizeof weights->group) ||
      !read_grid(file, &convention->grids[SRC], &weights->grids[SRC], NULL) ||
      !read_grid(file, &convention->grids[DST], &weights->grids[DST], &weights->fixed))
    return false;
  weights->num_links = weights->grids[SRC].points.count;
  if (weights->grids[DST].points.count != weights->num_links)
    return scanner_fail(file->scanner, 0, "%s and %s differ in length",
                        convention->grids[SRC].points, convention->grids[DST].points);
  if (weights->num_links == 0) return scanner_fail(file->scanner, 0, "has no links");
  if (!read_numbers(file, convention->values, weights->num_links, &weights->values)) return false;
  for (int64_t link = 0; link < weights->num_links; link++)
    if (!isfinite(weights->values[link]))
      return scanner_fail(file->scanner, 0, "the weight of link %" PRId64 " is %g", link + 1,
                          weights->values[link]);
  weights->normalization = netcdf_attribute_is(file, "normalization", "fracarea") ? BY_COVERED_AREA
                           : netcdf_attribute_is(file, "normalization", "none")   ? NOT_NORMALIZED
                                                                                  : BY_WHOLE_AREA;
  return true;
}

static bool read_either(struct netcdf_file *file, struct dump *dump, struct weights *weights) {
  for (size_t i = 0; i < sizeof conventions / sizeof *conventions; i++)
    if (netcdf_enter_group_with(file, conventions[i].grids[SRC].points))
      return weights
                 ? read_weights(file, &conventions[i], weights)
                 : scanner_fail(file->scanner, 0, "holds weights, which must be the first file");
  if (netcdf_enter_group_with(file, "maplen") || netcdf_enter_group_with(file, "global_size"))
    return read_decomposition(file, dump);
  return scanner_fail(file->scanner, 0,
                      "is %s with neither a decomposition (global_size, maplen and map) nor "
                      "weights (col, row and S, or src_address, dst_address and remap_matrix)",
                      file->scanner->format->name);
}

bool netcdf_input_read(struct scanner *scanner, struct dump *dump, struct weights *weights) {
  struct netcdf_file file;
  const bool read = netcdf_open(scanner, &file) && read_either(&file, dump, weights);
  netcdf_close(&file);
  return read;
}
#endif
