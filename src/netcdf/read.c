/* Reads a rank's share of a weights file. It reads in blocks, and checks each before it makes room
 * for the next, so a size that the file only claims takes no memory. */
#include <crosstide/sum.h>
#include <crosstide/weights_file.h>
#include <stdlib.h>
#include <string.h>

#include "netcdf/file.h"

enum { BLOCK = 1 << 16 };
enum { SRC, DST };

/* The names in one family of files. OASIS and YAC use SCRIP's. */
struct format {
  const char *ends[2], *weights, *grid_sizes[2];
};

static const struct format esmf = {{"col", "row"}, "S", {"n_a", "n_b"}};
static const struct format scrip = {
    {"src_address", "dst_address"}, "remap_matrix", {"src_grid_size", "dst_grid_size"}};

struct reader {
  struct xti_file file;
  int rank, size; /* among all that read */
  Xt_int first_index;
  size_t grid_sizes[2];  /* 0 if the file does not say */
  Xt_int row_lengths[2]; /* likewise */
  size_t total;          /* of all ranks' links */

  size_t width, count, capacity;
  bool needs_gradients;
  Xt_int *ends[2];
  double *values;
  long long *points; /* one block, as the file has them */
};

static bool resize(void *address, size_t bytes) {
  void *old;
  memcpy(&old, address, sizeof old);
  void *new = realloc(old, bytes);
  if (new) memcpy(address, &new, sizeof new);
  return new;
}

static bool make_room(struct reader *reader, size_t more) {
  if (reader->count + more <= reader->capacity) return true;
  reader->capacity = 2 * reader->count + more;
  if (resize(&reader->ends[SRC], reader->capacity * sizeof(Xt_int)) &&
      resize(&reader->ends[DST], reader->capacity * sizeof(Xt_int)) &&
      resize(&reader->values, reader->capacity * reader->width * sizeof(double)) &&
      resize(&reader->points, BLOCK * sizeof *reader->points))
    return true;
  return xti_file_fail(&reader->file, XT_ERR_MEMORY, "no memory for %zu links", reader->capacity);
}

static size_t share_start(const struct reader *reader, size_t total, int rank) {
  const size_t size = (size_t)reader->size;
  return total / size * (size_t)rank + total % size * (size_t)rank / size;
}

static size_t block_length(size_t first, size_t end) {
  return end - first < BLOCK ? end - first : BLOCK;
}

/* Stores one end of the next `count` links. */
static bool read_indices(const struct reader *reader, const struct xti_variable *variable, int side,
                         size_t first, size_t count) {
  if (!xti_file_integers(&reader->file, variable, first, count, reader->points)) return false;
  const size_t grid_size = reader->grid_sizes[side];
  Xt_int *indices = reader->ends[side] + reader->count;
  for (size_t i = 0; i < count; i++) {
    const long long point = reader->points[i];
    char bound[40] = "";
    if (point >= 1 && (grid_size == 0 || (size_t)point <= grid_size) &&
        !__builtin_add_overflow(reader->first_index, point - 1, &indices[i]))
      continue;
    if (grid_size > 0) snprintf(bound, sizeof bound, " to %zu", grid_size);
    return xti_file_fail(&reader->file, XT_ERR_RANGE,
                         "link %zu has %s = %lld, outside the grid, whose points count from 1%s",
                         first + i + 1, variable->name, point, bound);
  }
  return true;
}

/* SCRIP's conservative maps have three weights, of which the first is a map of first order. */
static bool needs_gradients(const struct reader *reader) {
  char method[300];
  xti_file_attribute(&reader->file, "map_method", method, sizeof method);
  if (reader->width == 1 || strcasestr(method, "conserv")) return false;
  return reader->width != 3 || strcasestr(method, "cubic");
}

static bool read_links(struct reader *reader, const struct format *format) {
  const struct xti_file *file = &reader->file;
  struct xti_variable ends[2];
  struct xti_variable weights;
  if (!xti_file_find(file, format->ends[SRC], 1, &ends[SRC]) ||
      !xti_file_find(file, format->ends[DST], 1, &ends[DST]) ||
      !xti_file_find(file, format->weights, 1 + XT_MAX_GRADIENTS, &weights))
    return false;
  if (ends[SRC].rows != weights.rows || ends[DST].rows != weights.rows)
    return xti_file_fail(file, XT_ERR_ARGUMENT, "%s, %s and %s have %zu, %zu and %zu links",
                         ends[SRC].name, ends[DST].name, weights.name, ends[SRC].rows,
                         ends[DST].rows, weights.rows);
  weights.refuses_fill = true;
  reader->width = weights.columns;
  reader->needs_gradients = needs_gradients(reader);
  reader->total = weights.rows;
  const size_t end = share_start(reader, weights.rows, reader->rank + 1);
  for (size_t first = share_start(reader, weights.rows, reader->rank); first < end;
       first += BLOCK) {
    const size_t count = block_length(first, end);
    if (!make_room(reader, count) || !read_indices(reader, &ends[SRC], SRC, first, count) ||
        !read_indices(reader, &ends[DST], DST, first, count) ||
        !xti_file_doubles(file, &weights, first, count,
                          reader->values + reader->count * reader->width))
      return false;
    reader->count += count;
  }
  return true;
}

/* Adds the destinations from `first` to `end` that lie in this rank's share. */
static bool read_fixed_range(struct reader *reader, const struct xti_variable *destinations,
                             size_t first, size_t end, double value) {
  const size_t own_first = share_start(reader, destinations->rows, reader->rank);
  const size_t own_end = share_start(reader, destinations->rows, reader->rank + 1);
  if (own_end < end) end = own_end;
  for (first = first > own_first ? first : own_first; first < end; first += BLOCK) {
    const size_t count = block_length(first, end);
    if (!make_room(reader, count) || !read_indices(reader, destinations, DST, first, count))
      return false;
    for (size_t i = 0; i < count; i++, reader->count++) {
      reader->ends[SRC][reader->count] = XT_FIXED_VALUE;
      for (size_t k = 0; k < reader->width; k++)
        reader->values[reader->count * reader->width + k] = k == 0 ? value : 0;
    }
  }
  return true;
}

/* YAC lists a few values, how many destinations get each, and then those destinations. */
static bool read_fixed_values(struct reader *reader) {
  const struct xti_file *file = &reader->file;
  struct xti_variable values;
  struct xti_variable counts;
  struct xti_variable destinations;
  if (!xti_file_find(file, "fixed_values", 1, &values) ||
      !xti_file_find(file, "num_dst_per_fixed_value", 1, &counts) ||
      !xti_file_find(file, "dst_address_fixed", 1, &destinations))
    return false;
  size_t first = 0;
  for (size_t v = 0; v < values.rows && first < destinations.rows; v++) {
    double value;
    long long count;
    if (!xti_file_doubles(file, &values, v, 1, &value) ||
        !xti_file_integers(file, &counts, v, 1, &count))
      return false;
    if (count < 0 || (size_t)count > destinations.rows - first) break;
    if (!read_fixed_range(reader, &destinations, first, first + (size_t)count, value)) return false;
    first += (size_t)count;
  }
  reader->total += first;
  return first == destinations.rows ||
         xti_file_fail(file, XT_ERR_ARGUMENT, "%s does not add up to the %zu entries of %s",
                       counts.name, destinations.rows, destinations.name);
}

static bool has_any(const struct xti_file *file, const struct format *format) {
  return xti_file_has(file, format->ends[SRC]) || xti_file_has(file, format->ends[DST]) ||
         xti_file_has(file, format->weights);
}

/* Both families list a grid's dimensions with x first. An unstructured grid has only one, or a
 * second of length 1. */
static bool read_row_length(struct reader *reader, int side) {
  const char *name = side == SRC ? "src_grid_dims" : "dst_grid_dims";
  struct xti_variable dims;
  long long length;
  if (!xti_file_has(&reader->file, name)) return true;
  if (!xti_file_find(&reader->file, name, 1, &dims)) return false;
  if (dims.rows < 2) return true;
  if (!xti_file_integers(&reader->file, &dims, 0, 1, &length)) return false;
  if (length > 1 && (size_t)length < reader->grid_sizes[side]) reader->row_lengths[side] = length;
  return true;
}

static bool read_share(struct reader *reader) {
  const struct xti_file *file = &reader->file;
  const struct format *format = has_any(file, &esmf) ? &esmf : &scrip;
  for (int side = SRC; side <= DST; side++) {
    reader->grid_sizes[side] = xti_file_dimension(file, format->grid_sizes[side]);
    if (!read_row_length(reader, side)) return false;
  }
  const size_t num_fields = xti_file_dimension(file, "num_src_fields");
  if (num_fields > 1)
    return xti_file_fail(file, XT_ERR_ARGUMENT,
                         "its links start from %zu source fields, and a remap has one", num_fields);
  char has_links[10];
  xti_file_attribute(file, "contains_links", has_links, sizeof has_links);
  if (strcmp(has_links, "FALSE") != 0) {
    if (!has_any(file, format))
      return xti_file_fail(file, XT_ERR_NOT_FOUND,
                           "it has neither ESMF's variables col, row and S, nor SCRIP's "
                           "src_address, dst_address and remap_matrix; are they in a group?");
    if (!read_links(reader, format)) return false;
  }
  if (!xti_file_has(file, "fixed_values") && !xti_file_has(file, "dst_address_fixed")) return true;
  return read_fixed_values(reader);
}

static Xt_weights make_weights(const struct reader *reader) {
  return xt_weights_custom_new(&(struct Xt_links){.num_links = (int64_t)reader->count,
                                                  .src_indices = reader->ends[SRC],
                                                  .dst_indices = reader->ends[DST],
                                                  .values = reader->values,
                                                  .num_gradients = (int)reader->width - 1,
                                                  .needs_gradients = reader->needs_gradients,
                                                  .src_grid_size = (Xt_int)reader->grid_sizes[SRC],
                                                  .dst_grid_size = (Xt_int)reader->grid_sizes[DST],
                                                  .name = reader->file.path,
                                                  .first_index = reader->first_index,
                                                  .src_row_length = reader->row_lengths[SRC],
                                                  .dst_row_length = reader->row_lengths[DST]});
}

/* Collective. An exact sum fails on all ranks if any has raised an error. */
static bool add_up(double value, double *sum, MPI_Comm comm) {
  return xt_sum_exact(&value, 1, sum, comm) == XT_SUCCESS;
}

static void find_rank(struct reader *reader, MPI_Comm comm) {
  int is_inter;
  MPI_Comm_test_inter(comm, &is_inter);
  MPI_Comm all = comm;
  if (is_inter) MPI_Intercomm_merge(comm, 0, &all);
  MPI_Comm_rank(all, &reader->rank);
  MPI_Comm_size(all, &reader->size);
  if (is_inter) MPI_Comm_free(&all);
}

/* Shares of different files, or in different numberings, would make a wrong matrix. */
static bool all_agree(const struct reader *reader, MPI_Comm comm) {
  const uint64_t mixed = (uint64_t)reader->first_index * UINT64_C(0x9e3779b97f4a7c15) +
                         reader->total * UINT64_C(0xbf58476d1ce4e5b9);
  const double digest = (double)(mixed >> 40);
  double sum;
  if (!add_up(digest, &sum, comm)) return false;
  if (sum != digest * reader->size)
    xti_file_fail(&reader->file, XT_ERR_MISMATCH,
                  "another rank reads another file, or with another first_index");
  return add_up(0, &sum, comm);
}

static Xt_weights read_weights(const char *function, const char *path, const char *group,
                               Xt_int first_index, MPI_Comm comm) {
  const int token = xt_call_begin(function);
  struct reader reader = {.file.path = path, .first_index = first_index, .width = 1};
  if (!path) xt_raise_error(function, XT_ERR_ARGUMENT, "passed NULL for path");
  if (first_index < -XT_INT_MAX)
    xt_raise_error(function, XT_ERR_RANGE, "passed a first_index below -XT_INT_MAX");
  Xt_weights weights = NULL;
  double nothing;
  if (add_up(0, &nothing, comm)) {
    find_rank(&reader, comm);
    if (xti_file_open(&reader.file, group) && read_share(&reader)) weights = make_weights(&reader);
    xti_file_close(&reader.file);
    if (!all_agree(&reader, comm)) {
      xt_weights_delete(weights);
      weights = NULL;
    }
  }
  free(reader.ends[SRC]);
  free(reader.ends[DST]);
  free(reader.values);
  free(reader.points);
  xt_call_end(token);
  return weights;
}

Xt_weights xt_weights_read(const char *path, Xt_int first_index, MPI_Comm comm) {
  return read_weights(__func__, path, NULL, first_index, comm);
}

Xt_weights xt_weights_read_group(const char *path, const char *group, Xt_int first_index,
                                 MPI_Comm comm) {
  return read_weights(__func__, path, group, first_index, comm);
}
